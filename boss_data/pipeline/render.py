"""A worker's job: turn a chunk of Items into checked rows and rejections."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from boss_data.errors import ItemFault
from boss_data.manifests.shards import Rejection
from boss_data.pipeline.items import Clip, Item, Rendered
from boss_data.qc import signal


@dataclass(frozen=True)
class Row:
    config: str
    split: str
    columns: dict[str, Any]
    reused: bool


def render_chunk(items: Sequence[Item]) -> list[Row | Rejection]:
    kinds: dict[type[Clip], list[Item]] = defaultdict(list)
    for item in items:
        kinds[type(item.audio)].append(item)
    rendered: dict[str, Rendered | ItemFault] = {}
    for kind, alike in kinds.items():
        rendered.update(zip((item.id for item in alike), kind.render([item.audio for item in alike]), strict=True))
    return [_checked(item, rendered[item.id]) for item in items]


def _checked(item: Item, clip: Rendered | ItemFault) -> Row | Rejection:
    try:
        if isinstance(clip, ItemFault):
            raise clip
        measured = signal.measure(clip.flac)
        signal.check(measured, clip.syllables)
    except ItemFault as fault:
        return Rejection(item.id, item.config, item.split, fault.check, fault.reason)
    columns = {
        "id": item.id,
        "audio": {"bytes": clip.flac, "path": f"{item.id}.flac"},
        "duration": measured.duration,
        "qc": measured.measurements(),
    }
    return Row(item.config, item.split, {**item.columns, **clip.columns, **columns}, clip.reused)
