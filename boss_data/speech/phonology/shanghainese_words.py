"""Everyday Shanghainese that the general dictionaries lack or read in the literary way."""

from boss_data.speech.phonology.characters import Lexicon

LEXICON = Lexicon({
    "阿拉": "aeh laeh", "今朝": "cin tsau", "明朝": "min tsau", "白相": "beh sian", "呒没": "m meh", "个": "gheh",
    "伊": "yi", "侪": "ze", "介": "ka1",
})  # fmt: skip

# Words that share one tone pattern.
WORDS = ("阿拉", "今朝", "明朝", "哪能", "交关", "辰光", "物事", "白相", "呒没", "搿个", "屋里", "事体")
ENCLITICS = frozenset(["个", "了", "伐", "啊", "呀", "呢", "啦", "嘛", "哦", "过", "脱", "浪", "里", "头", "子", "点"])
PROCLITICS = frozenset(["勿", "搿", "一"])
