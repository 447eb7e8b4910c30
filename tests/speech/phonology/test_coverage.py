"""Whatever the text, it is either refused by name or read whole into tokens that Kokoro has."""

import csv
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boss_data.speech.kokoro.spelling import spell
from boss_data.speech.phonology.reader import pronounce
from boss_data.speech.phonology.syllables import Unreadable, syllables_of

ROOT = Path(__file__).parents[3]
# GB2312's first level: the 3,755 commonest characters.
COMMON = bytes(
    byte for row in range(0xB0, 0xD8) for cell in range(0xA1, 0xFA if row == 0xD7 else 0xFF) for byte in (row, cell)
).decode("gb2312")
FRAGMENTS = [
    *"0129.,:/-%$¥+=x ，。？（“{}儿一不了着得个勿唔年月点著裡é😀", "00", "2024", "km", "℃", "KTV", "WiFi",
    "{a1}", "{hang2}", "{ng5}", "{zah}", "{yi1 er4}", "{ǎ}",
]  # fmt: skip

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
pytestmark = pytest.mark.parametrize(
    "dialect", ["mandarin", "cantonese", "henan", "northeastern", "shanghainese", "sichuanese"]
)


def spoken(text, dialect):
    clauses = pronounce(text, dialect)
    pieces = spell(clauses, dialect)
    assert all(2 < len(piece.tokens) <= 512 for piece in pieces)
    assert sum(len(piece.tones) for piece in pieces) == len(syllables_of(clauses))
    return syllables_of(clauses)


def test_every_common_character_reads(dialect):
    assert len(COMMON) == 3755
    for start in range(0, len(COMMON), 5):
        characters = COMMON[start : start + 5]
        assert len(spoken("，".join(characters), dialect)) == len(characters)


@pytest.mark.parametrize("table", ["boss_data/sources/banks/chitchat.tsv", "scripts/data/tuning.tsv"])
def test_every_bundled_sentence_reads(dialect, table):
    for row in csv.DictReader((ROOT / table).read_text("utf-8").splitlines(), delimiter="\t"):
        assert spoken(row["text" if dialect == "mandarin" else dialect], dialect)


@seeded
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=8).map("".join) | st.text(max_size=8))
def test_any_text_is_spoken_or_refused(dialect, text):
    try:
        spoken(text, dialect)
    except Unreadable as refusal:
        assert str(refusal).endswith(".")  # noqa: PT017 (either outcome is right)


@seeded
@given(st.text(COMMON.replace("儿", ""), min_size=1, max_size=12) | st.text("一不了着得个勿只分之来过起", min_size=1))
def test_no_character_is_dropped(dialect, text):
    assert len(spoken(text, dialect)) == len(text)
