"""Standard Mandarin."""

import re
from collections.abc import Mapping
from dataclasses import replace

from boss_data.speech.phonology import pinyin
from boss_data.speech.phonology.characters import simplified
from boss_data.speech.phonology.pinyin import Reading
from boss_data.speech.phonology.syllables import Word

TONES = pinyin.Tones(("55", "35", "214", "51"), neutral_after=("2", "3", "4", "1"))

# Where 一 is a digit or an ordinal it keeps its first tone.
_PLAIN_YI = re.compile(
    "(?:(?<=[第初零〇二三四五六七八九十百千万])|(?<=星期)|(?<=礼拜)|(?<=分之)|(?<=[0-9一二三四五六七八九零]点))一"
    "|一(?=[零〇一二三四五六七八九十月号楼]|点[零一二三四五六七八九][^十分]|年级)"
)


def read(run: str, given: Mapping[int, str]) -> list[Word]:
    return TONES.spoken(with_sandhi(run, pinyin.read_words(run, given)))


def with_sandhi(run: str, words: list[list[Reading]]) -> list[list[Reading]]:
    """Apply Beijing's sandhi: that of 一 and 不, then the third tone's."""
    plain = {match.start() for match in _PLAIN_YI.finditer(simplified(run))}
    plain |= {word[-1].position for word in words if len(word) > 1 and word[-1].character == "一"}
    readings = [reading for word in words for reading in word]
    following = {reading.position: after for reading, after in zip(readings, readings[1:], strict=False)}

    def changed(reading: Reading) -> Reading:
        after = following.get(reading.position)
        if after is None or reading.settled or reading.position in plain or reading.character not in "一不":
            return reading
        return replace(reading, tone=2 if after.tone == 4 or after.character == "个" else 4)

    return pinyin.with_third_tone_sandhi(pinyin.each(changed, words))
