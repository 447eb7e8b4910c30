"""Spell IPA syllables the way Kokoro's training data was spelt."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from boss_data.speech.kokoro.tokens import MARKER, TOKENS
from boss_data.speech.kokoro.utterance import Tone
from boss_data.speech.phonology.syllables import Clause, Syllable

# Kokoro's Mandarin has no final stops, voiced stops or long vowels. These dialects sound clearer spelt as its other
# languages were, with a stress mark and no tone arrow.
STRESS_SPELT = frozenset({"cantonese", "shanghainese"})

# The network takes 512 tokens, but hurries and slurs well before that.
PIECE_TOKENS = 220

_ONSETS = {
    "ts": "ʦ",
    "tsʰ": "ʦʰ",
    "tɕ": "ʨ",
    "tɕʰ": "ʨʰ",
    "dʑ": "ʥ",
    "ʈʂ": "ꭧ",
    "ʈʂʰ": "ꭧʰ",
    "ʑ": "ʒ",
    "ʐ": "ɻ",
    "ɦ": "",
}
_GLIDES = {"i": "j", "u": "w", "y": "ɥ"}
_ARROW_RHYMES = {"ɿ": "ɨ", "ʅ": "ɨ", "iɛ": "ie", "yɛ": "ye"}
_STRESS_RHYMES = {"ɿ": "ɨ", "ɐ": "ʌ", "ɵ": "ø", "ɤ": "ɜː", "œ": "ɜː"}


@dataclass(frozen=True)
class Piece:
    """As much of a text as the network speaks at once."""

    phonemes: str
    tones: tuple[Tone, ...]

    @property
    def tokens(self) -> tuple[int, ...]:
        return (MARKER, *(TOKENS[symbol] for symbol in self.phonemes), MARKER)


def spell(clauses: Sequence[Clause], dialect: str) -> list[Piece]:
    """Spell a text as one piece or, if it is long, as several that end at punctuation."""
    stressed = dialect in STRESS_SPELT
    pieces: list[list[Clause]] = [[]]
    for clause in (part for whole in clauses for part in _fitting(whole, stressed)):
        if len(_piece([*pieces[-1], clause], stressed).phonemes) > PIECE_TOKENS:
            pieces.append([])
        pieces[-1].append(clause)
    return [_piece(piece, stressed) for piece in pieces]


def _fitting(clause: Clause, stressed: bool) -> Iterator[Clause]:
    """Halve, between words, a clause that is too long for one piece."""
    if len(_piece([clause], stressed).phonemes) <= PIECE_TOKENS:
        yield clause
        return
    words = clause.words if len(clause.words) > 1 else tuple((syllable,) for syllable in clause.words[0])
    yield from _fitting(Clause(words[: len(words) // 2], ","), stressed)
    yield from _fitting(Clause(words[len(words) // 2 :], clause.mark), stressed)


def _piece(clauses: Sequence[Clause], stressed: bool) -> Piece:
    phonemes, tones = "", []
    for clause in clauses:
        for word in clause.words:
            for position, syllable in enumerate(word):
                if phonemes and (stressed or position == 0):
                    phonemes += " "
                onset, rhyme = _with_stress(syllable) if stressed else _with_arrow(syllable)
                first = len(phonemes) + 1  # the start marker is token 0
                phonemes += onset + rhyme
                levels = tuple(map(int, syllable.tone))
                tones.append(Tone(first, first + len(onset), len(phonemes) + 1, levels, _min_frames(syllable)))
        phonemes += clause.mark
    return Piece(phonemes, tuple(tones))


def _min_frames(syllable: Syllable) -> int:
    """A rhyme needs time to carry its tone. Weak ones need less, and stopped ones are short by nature."""
    return 0 if syllable.rhyme[-1] in "ptkʔ" else 3 if len(syllable.tone) == 1 else 4


def _split_glide(rhyme: str) -> tuple[str, str]:
    return (_GLIDES[rhyme[0]], rhyme[1:]) if re.match("[iuy][aɑeɛəɤoɔʊøɪ]", rhyme) else ("", rhyme)


def _with_arrow(syllable: Syllable) -> tuple[str, str]:
    glide, rhyme = _split_glide(_ARROW_RHYMES.get(syllable.rhyme, syllable.rhyme))
    vowels = rhyme.rstrip("mnŋɻpfsk") or rhyme
    return _ONSETS.get(syllable.onset, syllable.onset) + glide, vowels + _arrow(syllable.tone) + rhyme[len(vowels) :]


def _arrow(tone: str) -> str:
    """Name the Mandarin tone of the nearest shape, whose length and loudness suit the pitch that is drawn later."""
    if len(tone) == 1:
        return ""
    if len(tone) == 3 or tone == "21":
        return "↓"
    return "→" if tone[0] == tone[1] or tone == "45" else "↗" if tone[0] < tone[1] else "↘"


def _with_stress(syllable: Syllable) -> tuple[str, str]:
    if syllable.rhyme in ("m", "n", "ŋ"):
        return _ONSETS.get(syllable.onset, syllable.onset), syllable.rhyme  # a stress mark would bring a vowel with it
    glide, rhyme = _split_glide(syllable.rhyme)
    if rhyme in ("y", "yn"):
        glide = "ɥ"  # without it, the lips round too late
    rhyme = "".join(_STRESS_RHYMES.get(sound, sound) for sound in rhyme)
    return _ONSETS.get(syllable.onset, syllable.onset) + glide, "ˈ" + rhyme
