"""The varieties of Chinese that boss-data speaks."""

from dataclasses import dataclass

from boss_data.errors import UsageError, unknown


@dataclass(frozen=True)
class Dialect:
    name: str  # also that of its module in `phonology`
    language: str  # BCP 47, which has no registered tags for the dialects of Mandarin
    chinese: str
    reads_pinyin: bool  # whether an inline reading written for Mandarin serves it too


MANDARIN = "mandarin"
DIALECTS = {
    dialect.name: dialect
    for dialect in (
        Dialect("cantonese", "yue", "粤语", reads_pinyin=False),
        Dialect("henan", "cmn-x-henan", "河南话", reads_pinyin=True),
        Dialect("northeastern", "cmn-x-dongbei", "东北话", reads_pinyin=True),
        Dialect("shanghainese", "wuu", "上海话", reads_pinyin=False),
        Dialect("sichuanese", "cmn-x-sichuan", "四川话", reads_pinyin=True),
        Dialect(MANDARIN, "cmn", "普通话", reads_pinyin=True),
    )
}
_LANGUAGES = {"yue": "cantonese", "wuu": "shanghainese"}
_SUBTAGS = {"henan": "henan", "dongbei": "northeastern", "liaoning": "northeastern", "sichuan": "sichuanese"}


def dialect_of(language: str | None) -> str | None:
    """Name the variety of Chinese that a BCP 47 tag stands for, if it is one of ours."""
    first, *rest = (language or "").lower().split("-")
    if first not in ("zh", "cmn"):
        return _LANGUAGES.get(first)
    if named := [(_LANGUAGES | _SUBTAGS)[part] for part in rest if part in _LANGUAGES | _SUBTAGS]:
        return named[0]
    # Anything but a script or a region names a variety, as in zh-min-nan.
    if any(len(part) != 2 and part not in ("cmn", "hans", "hant", "latn") for part in rest):
        return None
    return "cantonese" if first == "zh" and "cmn" not in rest and {"hk", "mo"} & set(rest) else MANDARIN


def dialect_named(name: str) -> Dialect:
    if (dialect := DIALECTS.get(name.strip().lower())) is None:
        raise UsageError(unknown("dialect", name, list(DIALECTS)))
    return dialect
