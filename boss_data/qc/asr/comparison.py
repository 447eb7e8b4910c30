"""How far a transcript is from a text, once the ways of writing the same speech are folded together."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from boss_data.speech.dialects import DIALECTS
from boss_data.speech.phonology import numbers
from boss_data.speech.phonology.characters import HAN, simplified
from boss_data.speech.phonology.markup import without_readings
from boss_data.speech.phonology.pinyin import without_erhua
from boss_data.speech.phonology.reader import MAX_CHARACTERS, pronounce
from boss_data.speech.phonology.syllables import Unreadable, syllables_of

_NUMERALS = str.maketrans("两〇幺", "二零一")
_RUN = re.compile(rf"[{HAN}]{{1,{MAX_CHARACTERS}}}|[^\W_{HAN}]+")


@dataclass(frozen=True)
class Comparison:
    expected: int
    heard: int
    errors: int  # substitutions, deletions and insertions

    @classmethod
    def of(cls, expected: Sequence[str], heard: Sequence[str]) -> "Comparison":
        return cls(len(expected), len(heard), Levenshtein.distance(expected, heard))

    @property
    def error_rate(self) -> float:
        return min(1.0, self.errors / max(self.expected, 1))


def by_character(text: str, heard: str) -> Comparison:
    """Compare Chinese in simplified characters, with numbers as they are said. A Latin word counts as one."""
    return Comparison.of(_characters(without_readings(text)), _characters(heard))


def by_syllable(text: str, heard: str, dialect: str, *, fold_erhua: bool = True) -> Comparison:
    """Compare toneless syllables, reading both strings as the dialect does, in whichever way fits best."""
    plain, syllables = without_readings(text), _syllables(heard, dialect)
    pairs = [(_syllables(plain, dialect), syllables)]
    if text != plain:  # the transcript may have the text's characters, or others for the reading given
        pairs.append((_toneless(text, dialect), syllables))
    if fold_erhua and DIALECTS[dialect].reads_pinyin:  # Whisper leaves that 儿 unwritten even when it hears it
        expected, found = (_syllables(without_erhua(simplified(words)), dialect) for words in (plain, heard))
        pairs.append((expected, found))
    return min((Comparison.of(*pair) for pair in pairs), key=lambda comparison: comparison.error_rate)


def by_letter(text: str, heard: str) -> Comparison:
    """Compare any other language without case, spaces or punctuation. Combining marks count."""
    folded = (unicodedata.normalize("NFKC", words).casefold() for words in (text, heard))
    expected, found = ([mark for mark in words if unicodedata.category(mark)[0] in "LMN"] for words in folded)
    return Comparison.of(expected, found)


def _in_words(text: str) -> str:
    text = unicodedata.normalize("NFKC", text)
    try:
        return numbers.spell_out(text)
    except Unreadable:  # such as 3-5, which may be a range or a score
        return numbers.spell_out(re.sub(r"[\W_]+", "、", text))


def _characters(text: str) -> list[str]:
    folded = simplified(_in_words(text)).translate(_NUMERALS).casefold()
    return re.findall(rf"[{HAN}]|[^{HAN}]+", re.sub(r"[\W_]", "", folded))


def _syllables(text: str, dialect: str) -> list[str]:
    return [syllable for run in _RUN.findall(_in_words(text)) for syllable in _syllables_of_run(run, dialect)]


def _syllables_of_run(run: str, dialect: str) -> list[str]:
    """Whatever has no reading stands for itself."""
    try:
        return _toneless(run, dialect)
    except Unreadable:
        if len(run) == 1 or not re.match(f"[{HAN}]", run):
            return [run.casefold()]
        return [
            syllable
            for half in (run[: len(run) // 2], run[len(run) // 2 :])
            for syllable in _syllables_of_run(half, dialect)
        ]


def _toneless(text: str, dialect: str) -> list[str]:
    return [syllable.onset + syllable.rhyme for syllable in syllables_of(pronounce(text, dialect))]
