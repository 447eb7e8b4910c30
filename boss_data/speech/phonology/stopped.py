"""Which syllables once ended in -p, -t or -k. Mandarin lost those endings, and Cantonese keeps them."""

import re
from dataclasses import dataclass

import ToJyutping

from boss_data.speech.phonology.characters import traditional
from boss_data.speech.phonology.pinyin import Reading

# Cantonese has a final stop in these, but the Mandarin dialects treat them as open syllables.
_OPEN = frozenset("画摔甩剧幕亿忆臆撂帕剁凹蛤咯炔曝垃玉易借卡泡契")
# Once voiced, though their Cantonese tones are in the upper register.
_VOICED = frozenset("昨舌勺芍协胁挟竭缚砸")
# Stopped in the Mandarin dialects, though Cantonese often reads them as open syllables.
_CLOSED = {"扩": "kwok3", "切": "cit3"}


@dataclass(frozen=True)
class Stopped:
    rhyme: str  # in Jyutping
    once_voiced: bool


class StoppedSyllables:
    def __init__(self, run: str) -> None:
        self.jyutping = [reading or "" for _, reading in ToJyutping.get_jyutping_list(traditional(run))]

    def of(self, reading: Reading) -> Stopped | None:
        match = re.search("([aeiouy]+[ptk])([1-6])$", _CLOSED.get(reading.character, self.jyutping[reading.position]))
        # A nasal ending, or 觉 as in sleep, shows that Mandarin and Cantonese chose different readings.
        other_reading = reading.rhyme[-1] in "nŋ" or (reading.character, reading.rhyme) == ("觉", "iau")
        if not match or reading.settled or other_reading or reading.character in _OPEN:
            return None
        # No once-voiced syllable has Mandarin's first tone; there Cantonese has changed its own, as in 鸽 and 滴.
        return Stopped(match[1], reading.character in _VOICED or (match[2] in "26" and reading.tone != 1))
