"""The docs say what the code does."""

import re
from pathlib import Path

import pytest
import write_command_reference

import boss_data
from boss_data.qc.asr.judgement import LIMITS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_command_reference_is_current():
    assert write_command_reference.PAGE.read_text(encoding="utf-8") == write_command_reference.reference()


def test_every_command_has_an_example_and_every_option_its_help():
    for context in write_command_reference.commands():
        assert "Example" in context.command.help
        assert all(option.help for option in context.command.params if option.param_type_name == "option")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert not [target for target in targets if not (page.parent / target).exists()]


def test_every_column_is_documented(sample):
    page = (ROOT / "docs" / "datasets.md").read_text(encoding="utf-8")
    names = boss_data.sql(sample[0], "SELECT *, qc.* FROM samples LIMIT 0").column_names
    assert not [name for name in names if f"`{name}`" not in page]


def test_every_check_and_limit_is_documented(sample):
    page = (ROOT / "docs" / "quality.md").read_text(encoding="utf-8")
    assert not [check for check in boss_data.qc_summary(sample[0]).qc.checks if f"`{check}`" not in page]
    stated = {name: float(limit) for name, limit in re.findall(r"\| `(\w+)` \| [\w ]+ \| (0\.\d+) \|", page)}
    assert stated == {dialect: limit for dialect, limit in LIMITS.items() if limit}


def test_the_python_examples_run(sample, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks("docs/python.md", "python")), {})
    assert "nei23 hou25" in capsys.readouterr().out


def test_the_example_recipe_plans_the_example_texts(tmp_path):
    (tmp_path / "recipe.yaml").write_text(blocks("docs/building.md", "yaml")[0], encoding="utf-8")
    (tmp_path / "mine.csv").write_text(blocks("docs/texts.md", "csv")[0], encoding="utf-8")
    result = boss_data.build(recipe=tmp_path / "recipe.yaml", out=tmp_path / "set", dry_run=True)
    assert [(count.config, count.planned) for count in result.counts] == [("cantonese", 2), ("mandarin", 2)]
