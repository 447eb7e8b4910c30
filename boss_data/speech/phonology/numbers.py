"""Write digits, dates, times and units out in characters, which every dialect then reads its own way."""

import re
from collections.abc import Callable

import cn2an

from boss_data.speech.phonology.characters import HAN
from boss_data.speech.phonology.syllables import Unreadable

UNITS = {
    "km/h": "公里每小时", "km²": "平方公里", "m²": "平方米", "㎡": "平方米", "m³": "立方米", "km": "公里", "cm": "厘米",
    "mm": "毫米", "m": "米", "kg": "公斤", "mg": "毫克", "g": "克", "ml": "毫升", "mL": "毫升", "L": "升", "h": "小时",
    "min": "分钟", "s": "秒", "°C": "摄氏度", "℃": "摄氏度", "°F": "华氏度", "℉": "华氏度", "°": "度",
    "KM": "公里", "Km": "公里", "CM": "厘米", "KG": "公斤", "Kg": "公斤", "ML": "毫升", "m/s": "米每秒",
}  # fmt: skip
CURRENCIES = {
    "¥": "元", "$": "美元", "€": "欧元", "£": "英镑", "HK$": "港元", "US$": "美元", "NT$": "新台币", "RMB": "元",
    "CNY": "元", "HKD": "港元", "USD": "美元",
}  # fmt: skip

_NUMBER = r"[0-9]+(?:\.[0-9]+)?"
_AMOUNT = f"{_NUMBER}[百千]?[万萬亿億]?"
_YEAR = "(?:1[0-9]|2[01])[0-9]{2}"
_TO = "[-~–—〜]"
_OPERATORS = {"+": "加", "-": "减", "−": "减", "×": "乘", "x": "乘", "*": "乘", "÷": "除以", "/": "除以", "=": "等于"}
# A lone 2 is 两 before these, and 二 otherwise.
_COUNTERS = (
    "[个個只隻位条條张張本件天周週岁歲块塊元蚊毛斤杯碗瓶台辆輛间間家种種点點秒米克升人口份双雙对對把顿頓趟遍"
    "场場节節门門首部篇句根颗顆粒包盒袋箱套层層名倍片支棵头頭站页頁集款项項度百千万萬亿億]"
    "|次(?![方元])|分(?!之)|晚(?![上间間])|夜(?![里裡晚])|[摄华]氏度"
    "|年(?![级級])|小[时時]|公[里斤]|[厘毫]米|毫[升克]|平方|[美港欧]元|英镑|星期|[礼禮]拜|[钟鐘][头頭]"
)
_CODE_BEFORE = (
    "(?:电话|電話|号码|號碼|手机号|房号|房間|房间|尾号|尾號|密码|密碼|验证码|邮编|编号|編號|拨打|撥打)[是为係:]?"
)


def _digits(digits: str) -> str:
    return "".join("零一二三四五六七八九"[int(digit)] for digit in digits if digit.isdigit())


def _cardinal(number: str) -> str:
    whole, point, fraction = number.partition(".")
    if len(whole) > 16 or (len(whole) > 1 and whole[0] == "0"):
        spoken = _digits(whole)
    else:
        spoken = re.sub("(?<![十零])二(?=[千万亿])|^二(?=百)", "两", cn2an.an2cn(whole))
        spoken = re.sub("亿(?=.千[^万]*$)", "亿零", spoken)  # cn2an omits the 零 of 100,001,000
    return spoken + ("点" + _digits(fraction) if point else "")


def _clock(match: re.Match[str]) -> str:
    hour, minute, second = (int(part or 0) for part in match.groups())
    minutes = f"{'零' if 0 < minute < 10 else ''}{minute}分" if minute or second else ""
    return f"{hour}点{minutes}{f'{second}秒' if second else ''}"


def _any_of(table: dict[str, str]) -> str:
    return "|".join(map(re.escape, sorted(table, key=len, reverse=True)))


def _sum(match: re.Match[str]) -> str:
    return match[0].translate(str.maketrans(_OPERATORS))


def _fraction(match: re.Match[str]) -> str:
    # 120/80 and 24/7 are no fractions. Their slash stays, to be refused.
    return f"{_cardinal(match[2])}分之{_cardinal(match[1])}" if int(match[1]) < int(match[2]) else match[0]


def _unclear_dash(match: re.Match[str]) -> str:
    raise Unreadable(f'The "-" in "{match[0]}" may be a minus sign or a hyphen. Write 负 or 到, or leave it out.')


_Rule = tuple[str, str | Callable[[re.Match[str]], str]]

_SPACING: list[_Rule] = [
    (r"(?<=[0-9]) +- +(?=[0-9])", "-"),
    (r"(?<![^ \n])\.(?=[0-9])", "0."),
    (r"(?<=[0-9]) +(?=[^0-9 ])|(?<=[^-0-9A-Za-z., ]) +(?=[0-9])|(?<=[0-9]) (?=000(?![0-9]))", ""),
    (r"(?<![0-9,.])[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9])", lambda m: m[0].replace(",", "")),
]
# Sums and scores look like ranges, dates and times, so they go first.
_SUMS_AND_SCORES: list[_Rule] = [
    (rf"(?<![0-9.]){_NUMBER}(?:[-−+×x*÷/]{_NUMBER})+=", _sum),
    (r"(?<=[0-9])[+×x*÷=](?=[0-9])", _sum),
    (r"((?:比分|比例尺?)[是为為係:]?[0-9]+)[-:](?=[0-9])", r"\1比"),
    (
        r"(?<=[0-9])[-:](?=[0-9]+(?:的?比[例分]|[获獲战戰大险險]?[胜勝](?!利)|[赢贏]|[领領]先|落[后後]|[输輸][给給了]))",
        "比",
    ),
]
_DATES_AND_TIMES: list[_Rule] = [
    (r"(?<![0-9])([12][0-9]{3})([-/.])(1[0-2]|0?[1-9])\2(3[01]|[12][0-9]|0?[1-9])(?![0-9])[日号號]?", r"\1年\3月\4日"),
    (rf"(?<![-0-9])((?:19|20)[0-9]{{2}})[-/](1[0-2]|0[1-9])(?![-/0-9赛賽学學]|{_COUNTERS})月?", r"\1年\2月"),
    (r"(?<![0-9/])(1[0-2]|0?[1-9])/([0-3]?[0-9])(?=日(?!元)|[号號])", r"\1月\2"),
    (r"(?<![0-9.])0([1-9])(?=[月日号號点點])", r"\1"),
    (
        r"(?<![0-9:])([01]?[0-9]|2[0-4]):([0-5][0-9])(?::([0-5][0-9]))?(?![0-9:])"
        # Swallow a doubled 点 or 分, but not the start of 点餐 or 分手.
        rf"(?:[点點分](?=[^{HAN}]|$|[到至左前后後的整钟鐘在]|[开開]始|[准準][时時]|出[发發]))?",
        _clock,
    ),
    # A span of years, unlike a year, is a number.
    (
        r"(?<![0-9.])(?:[12][0-9]{3}(?=年(?:的?[历歷]史|之久))|(?:1[0-8]|20)00(?=年[以之]?[前后後来來]))",
        lambda m: _cardinal(m[0]),
    ),
    (
        rf"(?<![0-9.]){_YEAR}(?=(?:(?:{_TO}|[到至和与與、])(?:{_YEAR}|[0-9]{{2}}))*(?:[学學财財]?年|[届屆版]|[赛賽]季))",
        lambda m: _digits(m[0]),
    ),
    (r"(?<![0-9.])[5-9][0-9](?=年(?:出?生(?![活涯产產])|[毕畢][业業]|[0-9]{1,2}月))", lambda m: _digits(m[0])),
    (r"(?<![0-9.点點到满滿过過])[0-9]0(?=[后後](?![面来來]))", lambda m: _digits(m[0])),
]
# Telephone, room, flight and other numbers that name something and are read digit by digit.
_CODES: list[_Rule] = [
    (r"(?<![0-9.])1[3-9][0-9](?!0{8})(?:[- ]?[0-9]{4}){2}(?![0-9元])", lambda m: _digits(m[0])),
    (r"(?<![0-9.])(?:0[0-9]{2,3}-[0-9]{7,8}(?![0-9])|[0-9]+(?:-[0-9]+){2,})", lambda m: _digits(m[0])),
    (rf"({_CODE_BEFORE})([0-9]{{3,}}(?:[- ][0-9]{{4}})?)(?![0-9.]|{_COUNTERS})", lambda m: m[1] + _digits(m[2])),
    (rf"(?<=打)(?:11[049]|12[02]|999|100[0-9]{{2}}|12[0-9]{{3}})(?![0-9.]|{_COUNTERS})", lambda m: _digits(m[0])),
    (
        r"(?<![0-9.])(?:[0-9]{3,4}(?=房(?![租贷貸费費价價款])|室)|(?:985|211)(?=大[学學]|[高院]校))",
        lambda m: _digits(m[0]),
    ),
    (rf"(?<=[A-Z])[0-9]{{3,}}(?:(?=次)|(?![0-9.%]|{_COUNTERS}))", lambda m: _digits(m[0])),
    (r"(?<![0-9])[0-9]+(?:\.[0-9]+){2,}", lambda m: "点".join(map(_cardinal, m[0].split(".")))),
    (r"(?<![A-Za-z])N[Oo]\. ?(?=[0-9])", "第"),
]
_MONEY: list[_Rule] = [
    (
        rf"(?<![A-Za-z])({_any_of(CURRENCIES)})((?>{_AMOUNT}))(?:{_TO}\1?((?>{_AMOUNT})))?(?![A-Za-z])"
        "(?:[美港欧歐]?元|[块塊][钱錢]?|蚊)?",
        lambda m: "到".join(filter(None, m.group(2, 3))) + CURRENCIES[m[1]],
    ),
    (r"(?<=[0-9])[¥$€£](?![0-9])", lambda m: CURRENCIES[m[0]]),
]
_RANGES_AND_SIGNS: list[_Rule] = [
    (rf"(?<=[0-9])({_any_of(UNITS)})(?![A-Za-z])", lambda m: UNITS[m[1]]),
    (rf"(?<=[{HAN}])(?<!度)-(?={_NUMBER}(?:[摄华]氏)?度)", "零下"),
    (rf"(?<=[0-9%点點分日号號月年度零一二三四五六七八九]){_TO}(?=[-−]?[0-9零一二三四五六七八九])", "到"),
    (rf"(?<=[0-9])([{HAN}]{{1,5}}){_TO}(?=[-−]?{_NUMBER}\1)", r"\1到"),
    (rf"(?<![0-9A-Za-z])[-−](?={_NUMBER}(?:到[-−]?{_NUMBER})?(?:[摄华]氏)?度)", "零下"),
    (
        rf"[{HAN}](?<![是为為係到至于於有了约約得成达達加减減乘以度温溫额額])-(?={_NUMBER}(?![0-9.%]))[0-9]+",
        _unclear_dash,
    ),
    (r"(?<![0-9A-Za-z-])[-−](?=[0-9])", "负"),
]
_AMOUNTS: list[_Rule] = [
    (rf"((?:{_NUMBER}到)?{_NUMBER})([%‰])", lambda m: ("百分之" if m[2] == "%" else "千分之") + m[1]),
    (r"(?<![0-9./])([0-9]+)/([0-9]+)(?![0-9/]|\.[0-9])", _fraction),
    (r"(?<=[元块塊蚊米里克斤升次])/(?=[斤个個人位天日月年秒克件份晚次升度]|公[斤里]|小[时時]|分[钟鐘]|平)", "每"),
    (r"(?<=[0-9]):(?=[0-9])", "比"),
    (rf"(?<![0-9.第零A-Za-z])(?<!分之|[0-9]比)2(?=(?:到{_NUMBER})?(?:{_COUNTERS}))", "两"),
    (_NUMBER, lambda m: _cardinal(m[0])),
]
# The early rules leave digits for the last ones to read.
_RULES = [*_SPACING, *_SUMS_AND_SCORES, *_MONEY, *_DATES_AND_TIMES, *_CODES, *_RANGES_AND_SIGNS, *_AMOUNTS]


def spell_out(text: str) -> str:
    for pattern, replacement in _RULES:
        text = re.sub(pattern, replacement, text)
    return text
