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
    return [_outcome(item, rendered[item.id]) for item in items]


def checked(clip: Rendered | ItemFault) -> tuple[Rendered, signal.Signal]:
    """Return a clip that passes, with its measurements, or raise its fault."""
    if isinstance(clip, ItemFault):
        raise clip
    measured = signal.measure(clip.flac)
    signal.check(measured, clip.syllables)
    return clip, measured


def _outcome(item: Item, rendered: Rendered | ItemFault) -> Row | Rejection:
    try:
        clip, measured = checked(rendered)
    except ItemFault as fault:
        return Rejection(item.id, item.config, item.split, fault.check, fault.reason)
    columns = {
        "id": item.id,
        "audio": {"bytes": clip.flac, "path": f"{item.id}.flac"},
        "duration": measured.duration,
        "qc": measured.measurements(),
    }
    return Row(item.config, item.split, {**item.columns, **clip.columns, **columns}, clip.reused)
