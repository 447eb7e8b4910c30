"""Put repeats, interjections and false starts into a text, and tag them as Switchboard's trees do."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random

from boss_data.draws import one_of

EDITED, INTJ, PRN, NONE = TAGS = ("EDITED", "INTJ", "PRN", "NONE")
REPEATS, INTERJECTIONS, FALSE_STARTS = KINDS = ("repeats", "interjections", "false-starts")
# Model-written. A parenthetical is a phrase with a meaning of its own.
FILLERS: Mapping[str, Mapping[str, str]] = {
    "en": {**dict.fromkeys(("uh", "um", "well", "okay", "oh"), INTJ), **dict.fromkeys(("you know", "I mean"), PRN)},
    "cmn": {**dict.fromkeys(("嗯", "呃", "啊"), INTJ), **dict.fromkeys(("那个", "就是说", "怎么说呢"), PRN)},
}
_LEVEL_READINGS = {"嗯": "{en5}", "呃": "{e5}", "啊": "{a5}"}  # with its own tone, 嗯 says yes
_ENDS_SENTENCE = re.compile(r"(?<!\b(?:M[rs]|[DJS]r|St|vs))(?<!\bMrs)(?<!\b[^\WI\d])[.]\W*$|[?!。？！।؟]\W*$")
_EDGES = re.compile(r"^[\s\"'“‘«¿¡(（\[《〈「『]+|[\s\"'”’»)）\]》〉」』,.;:?!，。、；：？！…—।؟،]+$")
# A speaker does not stop before a particle, nor say a number or a particle twice.
_PARTICLES = re.compile("[的地得了着过吗呢吧啊呀嘛么们儿]{1,2}$")
_NUMERALS = re.compile("[0-9０-９〇零一二两三四五六七八九十百千万亿]")


@dataclass(frozen=True)
class Token:
    text: str  # with the punctuation that touches it
    spoken: str  # with any inline readings too
    tag: str = NONE
    place: int | None = field(default=None, compare=False)  # of the fluent token that it is or repeats


@dataclass(frozen=True)
class Style:
    spaced: bool
    fillers: Mapping[str, str]  # with their tags

    def joined(self, words: Sequence[str]) -> str:
        return (" " if self.spaced else "").join(words)


def disfluent(
    tokens: Sequence[Token], kind: str, strength: int, style: Style, rng: Callable[[int], Random]
) -> list[Token]:
    """Give each sentence one disfluency. `rng` is by the sentence, so that every strength has it at the same place."""
    result: list[Token] = []
    for number, sentence in enumerate(_sentences(tokens)):
        own, words = rng(number), [at for at, token in enumerate(sentence) if any(map(str.isalnum, token.text))]
        if not words:
            result += sentence
            continue
        if kind == INTERJECTIONS:
            at = one_of(_places(sentence, words), own)
            added = [word for _ in range(strength) for word in _filler(one_of(list(style.fillers), own), style)]
        elif kind == REPEATS:
            places = _places(sentence, words)
            plain = [at for at in places if _is_plain(sentence[at]) and not _NUMERALS.search(sentence[at].text)]
            # A lone character may be read otherwise out of its context.
            at = one_of([at for at in plain if style.spaced or len(sentence[at].text) > 1] or plain or places, own)
            added = _broken_off(sentence[at : at + 1], style) * strength
        else:
            at = words[0]
            length = 2 if len(words) > 2 and _is_plain(sentence[at]) else 1
            added = _broken_off(sentence[at : at + length], style) * strength
        result += [*sentence[:at], *added, *sentence[at:]]
    return result


def _sentences(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    start = 0
    for end, token in enumerate(tokens, 1):
        if end == len(tokens) or _ENDS_SENTENCE.search(token.text):
            yield tokens[start:end]
            start = end


def _places(sentence: Sequence[Token], words: Sequence[int]) -> list[int]:
    """List the words before which a speaker may falter, other than the first if there are any."""
    return [at for at in words[1:] if not _PARTICLES.match(_bare(sentence[at].text))] or [words[0]]


def _is_plain(token: Token) -> bool:
    return _bare(token.text) == token.text


def _bare(word: str) -> str:
    return _EDGES.sub("", word) or word


def _broken_off(words: Sequence[Token], style: Style) -> list[Token]:
    *first, last = (Token(_bare(word.text), _bare(word.spoken), EDITED, word.place) for word in words)
    return [*first, last if style.spaced else replace(last, text=f"{last.text}，", spoken=f"{last.spoken}，")]


def _filler(words: str, style: Style) -> list[Token]:
    """A filler is drawn out, and a pause comes before it."""
    if style.spaced:
        return [Token(word, word, style.fillers[words]) for word in words.split()]
    return [Token(f"{words}…", f"，{words}{_LEVEL_READINGS.get(words, '')}…", style.fillers[words])]
