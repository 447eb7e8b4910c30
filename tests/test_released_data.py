"""tests/data holds a dataset as each release wrote it. They must all go on working."""

import json
import shutil
from pathlib import Path

import pytest
from support.ratings import hashes, rating, write_ratings

import boss_data


@pytest.fixture(params=sorted(Path(__file__).with_name("data").glob("built-by-*")), ids=lambda path: path.name)
def released(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "old")


def test_it_opens_beside_a_new_one(released, sample):
    assert boss_data.verify(released).ok
    rows = boss_data.sql([released, sample[0]], "SELECT dataset, qc.speech_dbfs, qc.asr_verdict FROM samples")
    assert rows.num_rows == 25
    assert rows["speech_dbfs"].null_count == 0


def test_it_can_be_reviewed(released, cli):
    assert "not reviewed" in cli("qc", released).stdout
    write_ratings(
        released / "ratings" / "one.jsonl", [rating("one", digest, 4) for digest in hashes(released).values()]
    )
    boss_data.review(released).close()
    assert "1 listener gave 1 rating" in (released / "README.md").read_text(encoding="utf-8")
    assert "how the clips sound" not in (released / "README.md").read_text(encoding="utf-8")
    assert boss_data.verify(released).ok


def test_its_recipe_builds_over_it(released, sample):
    assert boss_data.build(recipe=released / "manifest.json", out=released).manifest.rows == 1


def test_a_set_can_be_derived_from_it(released, tmp_path):
    assert boss_data.build("noise", from_=released, condition="white:0", out=tmp_path / "noisy").manifest.rows == 1


def test_it_can_be_exported(released, tmp_path):
    assert boss_data.export(released, "televal", tmp_path / "export").rows == 1


def test_it_can_be_scored(released, tmp_path):
    [row] = boss_data.sql(released, "SELECT id FROM samples").to_pylist()
    (judgements := tmp_path / "judgements.jsonl").write_text(json.dumps({"id": row["id"], "scores": [4]}))
    results = boss_data.score(released, judgements).results
    assert {one.metric: one.value for one in results if one.by == "all"} == {"judged": pytest.approx(64)}
