"""Readings given inline: 长{chang2}, 银行{yin2 hang2}, Python{pai4 sen1}."""

import re
import unicodedata

from boss_data.speech.phonology.syllables import Unreadable

INLINE_READING = re.compile("[{｛]([^{}｛｝]*)[}｝]")


def without_readings(text: str) -> str:
    return INLINE_READING.sub("", text)


def without_pinyin(text: str) -> str:
    """Remove only the braces that hold pinyin, from a text that no reader will check."""
    return INLINE_READING.sub(lambda braces: "" if _is_pinyin(braces[1]) else braces[0], text)


def _is_pinyin(reading: str) -> bool:
    from boss_data.speech.phonology import pinyin  # its dictionaries are slow to load, and most texts have no braces

    try:
        return bool([pinyin.parse(syllable) for syllable in unicodedata.normalize("NFKC", reading).lower().split()])
    except Unreadable:
        return False
