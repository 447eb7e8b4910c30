"""Southwestern Mandarin, as in Chengdu."""

from collections.abc import Mapping
from dataclasses import replace

from boss_data.speech.phonology import pinyin
from boss_data.speech.phonology.characters import Lexicon
from boss_data.speech.phonology.pinyin import NEUTRAL, Reading
from boss_data.speech.phonology.stopped import Stopped, StoppedSyllables
from boss_data.speech.phonology.syllables import Word

TONES = pinyin.Tones(("45", "21", "53", "213"), neutral_after=("3", "3", "2", "3"), dip_rises_only_at_end=False)
LEXICON = Lexicon({
    "啥子": "sha4 zi3", "热和": "rê2 ho1", "萝卜": "lo2 bu1", "咋": "za2", "啥": "sha4", "喃": "nan1", "噻": "sai1",
    "喽(?!啰)": "lo5",
    "(?<=目)的|的(?=确)": "di2", "(?<=打)的(?=[去回来到快]|$)|的(?=士)": "di1", "的": "ni1", "得": "dê2", "个": "go4",
    "没": "mo2", "我": "ngo3", "咬": "ngao3", "硬": "ngen4", "(?<!失)去(?![年世除])": "qie4", "街": "gai1",
    "鞋": "hai2", "咸(?![阳宁丰])": "han2",
    "六": "lu2", "绿": "lu2", "肉": "rou4", "容": "yong2", "黢": "qu1", "做": "zu4", "喝": "ho1", "咳": "kê2",
    "(?<![供补])给(?![予养])": "gê1", "遭(?![遇受殃])": "zao2", "(?<=[太好很])撇(?!脱)": "pie4", "磕(?=膝)": "kê2",
    "(?<=[娃狗兔])儿": "er1", "(?<=娃)娃": "wa1", "(?<=婆)婆": "po1", "(?<=爷)爷": "ye1",
    "(?<=洞)洞": "dong1", "(?<=缝)缝(?!补)": "feng1", "(?<=舅)舅": "jiu1", "(?<=妹)妹": "mei1", "(?<=弟)弟": "di1",
    # Marks a lasting state or a result, and is also written 倒.
    "(?<=[紧盯围守])到|(?<=连)到(?=[落下])|(?<=听)到(?=说)|(?<=[看认找下收买听记忍补赔回][不得])到": "dao3",
})  # fmt: skip
_VELARS, _LABIALS = ("k", "kʰ", "x", ""), ("p", "pʰ", "m", "f")


def read(run: str, given: Mapping[int, str]) -> list[Word]:
    stopped = StoppedSyllables(run)
    words = pinyin.read_words(run, given, LEXICON)
    return TONES.spoken(pinyin.each(lambda reading: _sounds(reading, stopped.of(reading)), words))


def _sounds(reading: Reading, stopped: Stopped | None) -> Reading:
    rhyme = _rhyme(reading, stopped.rhyme if stopped else "")
    tone = 2 if stopped and reading.tone != NEUTRAL else reading.tone
    return pinyin.flattened(replace(reading, onset=_onset(reading), rhyme=rhyme, tone=tone))


def _onset(reading: Reading) -> str:
    onset, rhyme = reading.onset, reading.rhyme
    if not onset and reading.tone != NEUTRAL and rhyme in ("ai", "au", "an", "aŋ", "ou", "ən", "ɤ"):
        return "ŋ"
    if rhyme == "u" and onset in ("", "x"):
        return "f" if onset else "v"
    return {"l": "n", "ɻ": "z"}.get(onset, onset)


def _rhyme(reading: Reading, stopped: str) -> str:
    onset, rhyme = reading.onset, reading.rhyme
    if reading.character in "国或获惑":
        return "ue"
    if stopped in ("ok", "oek") and rhyme in ("yɛ", "iau"):
        return "yo"
    if stopped in ("ok", "oek") and rhyme == "au":
        return "o"
    if stopped in ("ak", "aak", "ik") and rhyme in ("ai", "ei", "ɤ", "uo"):
        return "e"
    if rhyme == "ɤ":
        return "o" if onset in (*_VELARS, "l") else "e"
    if rhyme == "əŋ":
        return "ʊŋ" if onset in _LABIALS else "ən"
    if rhyme == "uən" and onset in ("t", "tʰ", "l", "ts", "tsʰ", "s"):
        return "ən"
    if rhyme == "ei" and onset in ("n", "l"):
        return "uei"
    return {"iŋ": "in", "uo": "o", "ɛ": "e", "uəŋ": "ʊŋ"}.get(rhyme, rhyme)
