"""The `datasets` library is the judge of the card and the schema."""

import io
import re

import pytest
import soundfile
from markdown_it import MarkdownIt

from boss_data.manifests.card import as_text
from boss_data.manifests.terms import license_name, spoken_terms, with_audio_under
from boss_data.speech.dialects import DIALECTS


@pytest.mark.parametrize("config", DIALECTS)
def test_datasets_opens_each_config(datasets, sample, config):
    rows = datasets.load_dataset(str(sample[0]), config)["test"]
    assert rows.features["audio"] == datasets.Audio(sampling_rate=16_000)
    assert list(rows["dialect"]) == [config] * 4
    for row in rows.cast_column("audio", datasets.Audio(decode=False)):
        clip = soundfile.info(io.BytesIO(row["audio"]["bytes"]))
        assert (clip.format, clip.subtype, clip.channels, clip.samplerate) == ("FLAC", "PCM_16", 1, 16_000)
        assert row["duration"] == clip.frames / 16_000


def test_a_reader_of_bare_shards_gets_the_bytes(datasets, sample):
    rows = datasets.Dataset.from_parquet(str(next(sample[0].glob("data/henan/*"))))
    assert rows[0]["audio"]["bytes"].startswith(b"fLaC")


def test_the_cards_snippet_runs(datasets, sample, capsys):
    [snippet] = re.findall(r"```python\n(.*?)```", (sample[0] / "README.md").read_text(encoding="utf-8"), re.DOTALL)
    exec(snippet, {"DATASET": str(sample[0])})
    assert capsys.readouterr().out.startswith("雪櫃得返兩隻雞蛋")


def test_the_card_says_what_the_data_is(sample):
    card = (sample[0] / "README.md").read_text(encoding="utf-8")
    for words in ("model-written", "rule-driven", "No native speaker", "Not checked", "Kokoro-82M", "--limit 4"):
        assert words in card


def test_a_users_words_stay_text():
    html = MarkdownIt().render(as_text("<script>x</script> [a](b) *c* `d`\n# e"))
    assert html == "<p>&lt;script&gt;x&lt;/script&gt; [a](b) *c* `d` # e</p>\n"


@pytest.mark.parametrize(
    ("text", "model", "expected"),
    [
        ("CC BY 4.0", [], ("cc-by-4.0", True, True)),
        ("CC0", [], ("cc0-1.0", True, True)),
        ("cc-by-nd-4.0", [], ("cc-by-nd-4.0", False, False)),
        ("Lab use only", ["mit"], ("Lab use only AND mit", False, False)),
        ("MIT", ["cc-by-nc-4.0"], ("cc-by-nc-4.0 AND mit", True, True)),
        ("MIT", ["unknown"], ("mit AND unknown", True, False)),
    ],
)
def test_only_known_terms_count_as_shareable(text, model, expected):
    assert tuple(spoken_terms(license_name(text), model).model_dump().values()) == expected


@pytest.mark.parametrize(
    ("text", "sounds", "license", "shareable"),
    [
        ("apache-2.0", ["cc-by-sa-4.0", "cc-by-sa-4.0"], "apache-2.0 AND cc-by-sa-4.0", True),
        ("cc-by-nc-4.0", ["cc-by-2.0"], "cc-by-2.0 AND cc-by-nc-4.0", True),
        ("cc-by-nc-4.0", ["cc-by-sa-4.0"], "cc-by-nc-4.0 AND cc-by-sa-4.0", False),
        ("cc-by-nc-sa-4.0", ["cc-by-sa-4.0"], "cc-by-nc-sa-4.0 AND cc-by-sa-4.0", False),
        ("apache-2.0", ["cc0-1.0", "unknown"], "apache-2.0 AND cc0-1.0 AND unknown", False),
    ],
)
def test_mixed_audio_has_every_licence_and_the_strictest_terms(text, sounds, license, shareable):
    terms = with_audio_under(spoken_terms(text, []), sounds)
    assert (terms.license, terms.text_shareable, terms.audio_shareable) == (license, True, shareable)
