"""Cantonese, as in Hong Kong and Guangzhou."""

import re
from collections.abc import Mapping

import ToJyutping

from boss_data.speech.phonology.cantonese_words import LEXICON
from boss_data.speech.phonology.characters import simplified, traditional
from boss_data.speech.phonology.syllables import Syllable, Unreadable, Word

TONES = {"1": "55", "2": "25", "3": "33", "4": "21", "5": "23", "6": "22"}
ONSETS = {
    "": "", "b": "p", "p": "pʰ", "m": "m", "f": "f", "d": "t", "t": "tʰ", "n": "n", "l": "l", "g": "k", "k": "kʰ",
    "ng": "ŋ", "h": "h", "gw": "kw", "kw": "kʰw", "w": "w", "z": "ts", "c": "tsʰ", "s": "s", "j": "j",
}  # fmt: skip
VOWELS = {"aa": "aː", "a": "ɐ", "e": "ɛ", "i": "i", "o": "ɔ", "u": "u", "oe": "œ", "eo": "ɵ", "yu": "y"}
RHYMES = {"ei": "ei", "ou": "ou", "ing": "ɪŋ", "ik": "ɪk", "ung": "ʊŋ", "uk": "ʊk", "eoi": "ɵy", "a": "aː"}
_JYUTPING = re.compile(f"({'|'.join(ONSETS)})(?:({'|'.join(VOWELS)})(ng|[iumnptk]|)|(m|ng))([1-6])")


def read(run: str, given: Mapping[int, str]) -> list[Word]:
    chosen = {**LEXICON.readings(simplified(run)), **given}
    words: list[Word] = []
    text = traditional(run).replace("麵", "麪")  # the form under which ToJyutping lists its phrases
    for position, (_, listed) in enumerate(ToJyutping.get_jyutping_list(text)):
        if not (jyutping := chosen.get(position, listed)):
            raise Unreadable.character(run[position])
        words.append(tuple(map(_syllable, jyutping.split())))
    return words


def _syllable(jyutping: str) -> Syllable:
    if not (match := _JYUTPING.fullmatch(jyutping)):
        raise Unreadable(f'"{jyutping}" is not Jyutping with a tone. Write it as in hang4.')
    onset, vowel, coda, nasal, tone = match.groups("")
    rhyme = RHYMES.get(vowel + coda) or VOWELS.get(vowel, "") + (coda + nasal).replace("ng", "ŋ")
    return Syllable(ONSETS[onset], rhyme, TONES[tone])
