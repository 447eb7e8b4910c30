"""Standard Mandarin."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

from boss_data.speech.phonology import pinyin
from boss_data.speech.phonology.characters import simplified
from boss_data.speech.phonology.pinyin import NEUTRAL, Reading
from boss_data.speech.phonology.syllables import Word

TONES = pinyin.Tones(("55", "35", "214", "51"), neutral_after=("2", "3", "4", "1"))

# Where 一 is a digit or an ordinal it keeps its first tone.
_PLAIN_YI = re.compile(
    "(?<=[第十])一|(?<=月)一(?=日)|(?<=分之)一"
    "|(?:(?<=[初零〇二三四五六七八九百千万])|(?<=星期|礼拜|[一二两三四五六七八九十零]点))一(?![百千起直定般共样块刻])"
    "|一(?=[零〇一二三四五六七八九十月楼]|点[零一二三四五六七八九](?![十分点起])|年级|[加减乘比][一二三四五六七八九]|等于|除以)"
    "|(?<![大小])(?<![大小]了)一(?=号)"
)
# Weak inside a repeated word, as in 看一看 and 要不要, but not in 一步一步 or 不去不去.
_WEAK = re.compile(r"(?<![一不])([^零一二三四五六七八九十百千万点天年个次得])[一不](?=\1)")
# And between a verb and its result, as in 看不见 and 受不了.
_WEAK_BEFORE_RESULT = re.compile(
    "(?<=[看听找睡吃喝买做走跑站坐记忘受忍拿放装塞抽停睁赶够晾瞅腾搬打用])不(?=[见到着了起住动完开清懂惯掉下出]|干$)"
    "|(?<=[下回进])不(?=[了来去])|(?<=差)不(?=多)|(?<=对)不(?=[起住])|(?<=来)不(?=及)|(?<=[舍怪恨巴顾])不(?=得)"
)


def read(run: str, given: Mapping[int, str]) -> list[Word]:
    return TONES.spoken(with_sandhi(run, pinyin.read_words(run, given)))


def with_sandhi(run: str, words: list[list[Reading]]) -> list[list[Reading]]:
    """Apply Beijing's sandhi: that of 一 and 不, then weak endings, then the third tone's."""
    text = simplified(run)
    weak = {match.end() - 1 for pattern in (_WEAK, _WEAK_BEFORE_RESULT) for match in pattern.finditer(text)}
    plain = {match.start() for match in _PLAIN_YI.finditer(text)}
    plain |= {word[-1].position for word in words if len(word) > 1 and word[-1].character == "一"}
    readings = [reading for word in words for reading in word]
    following = {reading.position: after for reading, after in pairwise(readings)}

    def changed(reading: Reading) -> Reading:
        after = following.get(reading.position)
        if after is None or reading.settled or reading.position in plain or reading.character not in "一不":
            return reading
        if reading.position in weak:
            return replace(reading, tone=NEUTRAL)
        return replace(reading, tone=2 if after.tone == 4 or after.character == "个" else 4)

    return pinyin.with_third_tone_sandhi(pinyin.with_weak_endings(pinyin.each(changed, words)))
