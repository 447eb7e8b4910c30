"""Northeastern Mandarin, as in Shenyang."""

from collections.abc import Mapping
from dataclasses import replace

from boss_data.speech.phonology import mandarin, pinyin
from boss_data.speech.phonology.characters import Lexicon
from boss_data.speech.phonology.pinyin import Reading
from boss_data.speech.phonology.syllables import Word

TONES = pinyin.Tones(("33", "35", "213", "53"), neutral_after=("2", "3", "4", "1"))
LEXICON = Lexicon({
    "寻思": "xin2 si5", "旮[沓旯瘩]": "ga1 da5", "波棱盖": "bo1 leng5 gai4", "色(?=儿)": "shai3", "干(?=啥)": "ga4",
    "蹽": "liao1", "唠(?!叨)": "lao4", "嗑(?=儿)|(?<=唠)嗑": "ke1", "嗑": "ke4", "咋(?![呼舌])": "za3",
    "磨[叽唧]": "mo4 ji5", "吵吵(?!闹)": "chao1 chao5", "得劲": "dei3 jin4", "得瑟": "de4 se5",
    "(?<=是不)得(?![不了已])": "dei3", "(?<=[嗑咬摔压撅弄整])折(?=了)": "she2", "大发(?=了)": "da4 fa5",
    "合计(?![为是一二两三四五六七八九十金])": "he2 ji5", "(?<=抽)抽(?=了)": "chou5",
    "(?<=[^我就才偏绝决也还都不可要])不$": "bu5",  # a question tag
    "认": "yin4", "人": "yin2", "肉": "you4", "热": "ye4", "日": "yi4", "让": "yang4", "然": "yan2", "扔": "leng1",
    "国": "guo3", "福": "fu3", "节": "jie3", "职": "zhi3", "安": "nan1", "爱": "nai4", "饿": "ne4", "袄": "nao3",
})  # fmt: skip


def read(run: str, given: Mapping[int, str]) -> list[Word]:
    words = pinyin.each(_sounds, pinyin.read_words(run, given, LEXICON))
    return TONES.spoken(mandarin.with_sandhi(run, words))


def _sounds(reading: Reading) -> Reading:
    if reading.onset in ("p", "pʰ", "m", "f") and reading.rhyme == "uo":
        return replace(reading, rhyme="ɤ")
    return pinyin.flattened(reading)
