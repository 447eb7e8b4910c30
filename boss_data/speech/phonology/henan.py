"""Central Plains Mandarin, as in Zhengzhou."""

from collections.abc import Mapping
from dataclasses import replace

from boss_data.speech.phonology import pinyin
from boss_data.speech.phonology.characters import Lexicon
from boss_data.speech.phonology.pinyin import NEUTRAL, Reading
from boss_data.speech.phonology.stopped import Stopped, StoppedSyllables
from boss_data.speech.phonology.syllables import Word

TONES = pinyin.Tones(("24", "42", "55", "312"), neutral_after=("4", "2", "4", "1"))
LEXICON = Lexicon({
    "得劲": "dei1 jin4", "咋着": "za3 zhuo2", "色(?=儿)": "shai1", "恁(?=[么大多些])": "nen4", "恁": "nen3",
    "嘞": "lei5", "冇": "mou3", "咋": "za3", "啥": "sha4", "俺": "an3", "聒": "guo1", "北": "bei1", "六": "liu4",
    "肉": "rou4", "(?<![淹沉埋出吞])没(?![收落])": "mu1", "弄": "neng4", "贼": "zei2", "胳": "ge1",
    # "To be fond of".
    "(?<=[我俺你恁他她])好(?=[吃喝听][^了嘞惊话])|好(?=[吃喝][面米肉酒茶稀])|(?<=是)好(?=跟|自己)": "hao4",
})  # fmt: skip
_SONORANTS = ("", "m", "n", "l", "ɻ")


def read(run: str, given: Mapping[int, str]) -> list[Word]:
    stopped = StoppedSyllables(run)
    words = pinyin.each(lambda reading: _sounds(reading, stopped.of(reading)), pinyin.read_words(run, given, LEXICON))
    return TONES.spoken(pinyin.with_third_tone_sandhi(pinyin.with_weak_endings(words)))


def _sounds(reading: Reading, stopped: Stopped | None) -> Reading:
    if not stopped or reading.tone == NEUTRAL:
        return reading
    rhyme = reading.rhyme
    if stopped.rhyme in ("ok", "oek") and rhyme in ("yɛ", "iau"):
        rhyme = "yo"
    elif stopped.rhyme in ("ok", "oek") and rhyme == "au":
        rhyme = "uo"
    elif reading.character in "国或获惑":
        rhyme = "uɛ"
    elif stopped.rhyme in ("ak", "aak", "ik") and rhyme in ("ai", "ei", "ɤ", "uo"):
        rhyme = "ɛ"
    return replace(reading, rhyme=rhyme, tone=2 if stopped.once_voiced and reading.onset not in _SONORANTS else 1)
