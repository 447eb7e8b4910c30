"""Cut a text into the tokens that a disfluency may come between, and swap some for others."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from boss_data.errors import UsageError
from boss_data.files import file_safe
from boss_data.sources.disfluencies import Token
from boss_data.speech.phonology.characters import HAN, cut_words
from boss_data.speech.phonology.markup import INLINE_READING, without_readings

_OPENING = "“‘（(《〈「『[【"
# Within a title, a quotation, or a number and its unit, a break would change the meaning or the reading.
_NUMERAL = "0-9０-９〇零一二两三四五六七八九十百千万亿"
_NUMBER = rf"(?:第|百分之)?[{_NUMERAL}](?:[{_NUMERAL}.,:/点]|分之)* *[{HAN}]?"
_FOREIGN = rf"[^\W_{HAN}][^{HAN}，。？！、；：]*"
_WHOLE = re.compile(rf"《[^《》]{{1,30}}》|“[^“”]{{1,12}}”|{_NUMBER}|{_FOREIGN}")


@dataclass(frozen=True)
class Swap:
    old: str
    new: str

    @classmethod
    def typed(cls, typed: str) -> "Swap":
        old, _, new = (" ".join(side.split()) for side in typed.replace("＝", "=").partition("="))
        if not (re.search(r"\w", old) and re.search(r"\w", new)) or "=" in new or old.casefold() == new.casefold():
            raise UsageError(f"--swap {typed} needs a word and another for it, as in going=like.")
        return cls(old, new)

    @property
    def name(self) -> str:
        return file_safe(f"swap-{self.old}-{self.new}".replace(" ", "_"))

    def applied(self, tokens: Sequence[Token], spaced: bool) -> list[Token] | None:
        """Replace whole words, keeping a capital. Give None if there are none."""
        if spaced:
            text = " ".join(token.text for token in tokens)
            swapped = re.sub(rf"(?<![\w'’-]){re.escape(self.old)}(?![\w-]|['’]\w)", self._cased, text, flags=re.I)
            return tokens_of(swapped, spaced) if swapped != text else None
        # A mark between tokens lets a match start and end only where they do.
        text, old = "\0".join(token.spoken for token in tokens), "\0?".join(map(re.escape, self.old))
        swapped = re.sub(rf"(?<!\w){old}(?![\w{{])", lambda _: self.new, text)
        return tokens_of(swapped.replace("\0", ""), spaced) if swapped != text else None

    def _cased(self, found: re.Match[str]) -> str:
        is_capital = found[0][0].isupper() and not self.old.startswith("I ")
        return self.new[0].upper() + self.new[1:] if is_capital else self.new


def tokens_of(text: str, spaced: bool) -> list[Token]:
    return [Token(word, word) for word in text.split()] if spaced else _chinese_tokens(text)


def _chinese_tokens(marked: str) -> list[Token]:
    """Cut between words. Punctuation and spaces stay with a word, and an inline reading with all that it reads."""
    text, readings, plain_length, last = without_readings(marked), dict[int, str](), 0, 0
    held = {at for whole in _WHOLE.finditer(text) for at in range(whole.start() + 1, whole.end())}
    for braces in INLINE_READING.finditer(marked):
        plain_length, last = plain_length + braces.start() - last, braces.end()
        readings[plain_length] = readings.get(plain_length, "") + braces[0]
        held |= set(range(plain_length - len(braces[1].split()) + 1, plain_length))
    first_word = next((at for at, character in enumerate(text) if character.isalnum()), len(text))
    cuts = [
        at
        for at in accumulate(map(len, cut_words(text)))
        if first_word < at < len(text) and at not in held
        if (text[at].isalnum() or text[at] in _OPENING) and text[at - 1] not in _OPENING
    ]
    spans = zip([0, *cuts], [*cuts, len(text)], strict=True)
    return [
        Token(text[start:end], "".join(text[at] + readings.get(at + 1, "") for at in range(start, end)))
        for start, end in spans
    ]
