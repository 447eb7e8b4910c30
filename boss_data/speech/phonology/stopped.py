"""Which syllables once ended in -p, -t or -k. Mandarin lost those endings, and Cantonese keeps them."""

import re
from dataclasses import dataclass

import ToJyutping

from boss_data.speech.phonology.characters import traditional
from boss_data.speech.phonology.pinyin import Reading


@dataclass(frozen=True)
class Stopped:
    rhyme: str  # in Jyutping
    once_voiced: bool


class StoppedSyllables:
    def __init__(self, run: str) -> None:
        self.jyutping = [reading or "" for _, reading in ToJyutping.get_jyutping_list(traditional(run))]

    def of(self, reading: Reading) -> Stopped | None:
        match = re.search("([aeiouy]+[ptk])([1-6])$", self.jyutping[reading.position])
        # A nasal ending, or 觉 as in sleep, shows that Mandarin and Cantonese chose different readings.
        other_reading = reading.rhyme[-1] in "nŋ" or (reading.character, reading.rhyme) == ("觉", "iau")
        if not match or reading.settled or other_reading:
            return None
        return Stopped(match[1], once_voiced=match[2] in "26")
