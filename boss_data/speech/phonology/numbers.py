"""Write digits, dates, times and units out in characters, which every dialect then reads its own way."""

import re
from collections.abc import Callable

import cn2an

UNITS = {
    "km/h": "公里每小时", "km²": "平方公里", "m²": "平方米", "㎡": "平方米", "m³": "立方米", "km": "公里", "cm": "厘米",
    "mm": "毫米", "m": "米", "kg": "公斤", "mg": "毫克", "g": "克", "ml": "毫升", "mL": "毫升", "L": "升", "h": "小时",
    "min": "分钟", "s": "秒", "°C": "摄氏度", "℃": "摄氏度", "°F": "华氏度", "℉": "华氏度", "°": "度",
    "KM": "公里", "Km": "公里", "CM": "厘米", "KG": "公斤", "Kg": "公斤", "ML": "毫升",
}  # fmt: skip
CURRENCIES = {"HK$": "港元", "US$": "美元", "¥": "元", "$": "美元", "€": "欧元", "£": "英镑"}

_NUMBER = r"[0-9]+(?:\.[0-9]+)?"
_TO = "[-~–—〜]"
# A lone 2 is 两 before these, and 二 otherwise.
_COUNTERS = (
    "[个個只隻位条條张張本件次天周週岁歲块塊元蚊毛斤杯碗瓶台辆輛间間家种種点點分秒米克升人口份双雙对對把顿頓趟遍"
    "场場节節门門首部篇句根颗顆粒包盒袋箱套层層名倍片支棵头頭晚夜站百千万萬亿億]"
    "|年(?![级級])|小[时時]|公[里斤]|[厘毫]米|毫[升克]|平方|[美港欧]元|英镑|星期|[礼禮]拜|[钟鐘][头頭]"
)
_CODE_BEFORE = "(?:电话|電話|号码|號碼|手机号|房号|房間|房间|尾号|尾號|密码|密碼|验证码|邮编|编号|編號|拨打|撥打)[是为係:]?"


def _digits(digits: str) -> str:
    return "".join("零一二三四五六七八九"[int(digit)] for digit in digits if digit.isdigit())


def _cardinal(number: str) -> str:
    whole, point, fraction = number.partition(".")
    if len(whole) > 16 or (len(whole) > 1 and whole[0] == "0"):
        spoken = _digits(whole)
    else:
        spoken = re.sub("(?<![十零])二(?=[千万亿])", "两", cn2an.an2cn(whole))
    return spoken + ("点" + _digits(fraction) if point else "")


def _clock(match: re.Match[str]) -> str:
    hour, minute, second = (int(part or 0) for part in match.groups())
    minutes = f"{'零' if 0 < minute < 10 else ''}{minute}分" if minute or second else ""
    return f"{hour}点{minutes}{f'{second}秒' if second else ''}"


def _any_of(table: dict[str, str]) -> str:
    return "|".join(map(re.escape, sorted(table, key=len, reverse=True)))


# Applied in order; the early rules leave digits for the last ones to read.
_RULES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"(?<=[0-9]) +(?=[^0-9 ])|(?<=[^0-9A-Za-z ]) +(?=[0-9])", ""),
    (r"(?<![0-9,.])[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9])", lambda m: m[0].replace(",", "")),
    (r"(?<![0-9])([12][0-9]{3})([-/.])(1[0-2]|0?[1-9])\2([0-3]?[0-9])(?![0-9])[日号]?", r"\1年\3月\4日"),
    (r"(?<![0-9])0([1-9])(?=[月日号號点點])", r"\1"),
    (r"(?<![0-9:])([01]?[0-9]|2[0-4]):([0-5][0-9])(?::([0-5][0-9]))?(?![0-9:])[点分]?", _clock),
    (rf"(?<![0-9.])(?:1[0-9]|2[01])[0-9]{{2}}(?=(?:{_TO}[0-9]{{4}})?年)", lambda m: _digits(m[0])),
    (r"(?<![0-9.])[0-9]0(?=[后後](?![面来來]))", lambda m: _digits(m[0])),
    # Telephone, room and other code numbers.
    (r"(?<![0-9.])(?:1[3-9][0-9](?:[- ]?[0-9]{4}){2}|0[0-9]{2,3}-[0-9]{7,8})(?![0-9元])", lambda m: _digits(m[0])),
    (r"(?<![0-9.])[0-9]+(?:-[0-9]+){2,}", lambda m: _digits(m[0])),
    (rf"({_CODE_BEFORE})([0-9]{{3,}})(?![0-9.]|{_COUNTERS})", lambda m: m[1] + _digits(m[2])),
    (rf"(?<=打)(?:11[049]|12[02])(?![0-9.]|{_COUNTERS})|(?<![0-9])[0-9]{{3,4}}(?=房|室)", lambda m: _digits(m[0])),
    (r"(?<![0-9])[0-9]+(?:\.[0-9]+){2,}", lambda m: "点".join(map(_cardinal, m[0].split(".")))),
    (rf"({_any_of(CURRENCIES)})({_NUMBER}(?:{_TO}{_NUMBER})?[万亿]?)元?", lambda m: m[2] + CURRENCIES[m[1]]),
    (rf"(?<=[0-9%℃C°点分日号月年零一二三四五六七八九]){_TO}(?=-?[0-9零一二三四五六七八九])", "到"),
    (rf"(?<![0-9A-Za-z])[-−](?={_NUMBER}(?:℃|°|度))", "零下"),
    (r"(?<![0-9A-Za-z-])[-−](?=[0-9])", "负"),
    (rf"((?:{_NUMBER}到)?{_NUMBER})([%‰])", lambda m: ("百分之" if m[2] == "%" else "千分之") + m[1]),
    (r"([0-9]+)/([0-9]+)", lambda m: f"{_cardinal(m[2])}分之{_cardinal(m[1])}"),
    (r"(?<=[0-9]):(?=[0-9])", "比"),
    (r"(?<=[0-9])[+×*÷=](?=[0-9])", lambda m: dict(zip("+×*÷=", ("加", "乘", "乘", "除以", "等于"), strict=True))[m[0]]),
    (rf"(?<=[0-9])({_any_of(UNITS)})(?![A-Za-z])", lambda m: UNITS[m[1]]),
    (rf"(?<![0-9.第A-Za-z])2(?=(?:到[0-9])?(?:{_COUNTERS}))", "两"),
    (_NUMBER, lambda m: _cardinal(m[0])),
]


def spell_out(text: str) -> str:
    for pattern, replacement in _RULES:
        text = re.sub(pattern, replacement, text)
    return text
