"""Readings given inline: 长{chang2}, 银行{yin2 hang2}, Python{pai4 sen1}."""

import re

INLINE_READING = re.compile("[{｛]([^{}｛｝]*)[}｝]")


def without_readings(text: str) -> str:
    return INLINE_READING.sub("", text)
