"""What a builder plans: rows that describe their audio instead of holding it."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, Protocol, Self, TypeVar

import numpy as np

from boss_data.errors import ItemFault

Record = TypeVar("Record")


@dataclass(frozen=True)
class Said:
    """What an engine was told to say, which its clip is held to."""

    text: str  # with any inline readings
    dialect: str
    pronunciation: str | None
    rhymes: np.ndarray | None


@dataclass(frozen=True)
class Rendered:
    flac: bytes
    syllables: int  # that the clip should hold
    columns: Mapping[str, Any]  # those that only rendering can tell
    reused: bool
    said: Said | None = None  # None for a recording


class Clip(Protocol):
    """A small, picklable description of some audio."""

    @classmethod
    def render(cls, clips: Sequence[Self]) -> list[Rendered | ItemFault]:
        """Render clips together, and answer in their order."""


@dataclass(frozen=True)
class Alternate:
    """Other audio for an Item, and the columns that change with it."""

    columns: Mapping[str, Any]
    audio: Clip


@dataclass(frozen=True)
class Item:
    id: str
    config: str
    split: str
    columns: Mapping[str, Any]
    audio: Clip
    alternates: Sequence[Alternate] = ()  # tried in order, if the audio fails a check

    def next_try(self) -> "Item":
        alternate, *others = self.alternates
        return replace(self, columns={**self.columns, **alternate.columns}, audio=alternate.audio, alternates=others)


def file_safe(name: str) -> str:
    """Return a name as it is if any file system takes it, or else what can be kept of it and its hash."""
    if re.fullmatch(r"[A-Za-z0-9_.-]{0,79}[A-Za-z0-9_-]", name):
        return name
    kept = "-".join(re.findall(r"[A-Za-z0-9_]+", name))[:40]
    return f"{kept}-{hashlib.sha256(name.encode()).hexdigest()[:12]}".lstrip("-")


def interleaved(records: Iterable[Record], stratum: Callable[[Record], Hashable]) -> list[Record]:
    """Take a record from each stratum in turn, so that every prefix is balanced."""
    turns: dict[Hashable, Iterator[int]] = defaultdict(count)
    return sorted(records, key=lambda record: next(turns[stratum(record)]))
