"""A worker's job: turn a chunk of Items into checked rows and rejections."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from boss_data.errors import ItemFault
from boss_data.manifests.shards import Rejection
from boss_data.pipeline.inspection import Inspected, Inspector
from boss_data.pipeline.items import Clip, Item, Rendered


@dataclass(frozen=True)
class Row:
    config: str
    split: str
    columns: dict[str, Any]
    fingerprint: bytes
    failed_checks: list[str]  # of its earlier tries
    reused: bool  # its audio came from the cache
    took_work: bool


def render_chunk(inspector: Inspector, items: Sequence[Item]) -> list[Row | Rejection]:
    """Work in rounds, so that second and third tries are batched too."""
    outcomes: dict[str, Row | Rejection] = {}
    faults: dict[str, list[ItemFault]] = defaultdict(list)
    waiting = list(items)
    while waiting:
        tried, waiting = waiting, []
        for item, result in zip(tried, inspector.inspect(tried, _rendered(tried)), strict=True):
            if isinstance(result, Inspected):
                outcomes[item.id] = _row(item, result, faults[item.id])
                continue
            faults[item.id].append(result)
            if item.alternates and result.worth_retrying:
                waiting.append(item.next_try())
            else:
                outcomes[item.id] = _rejection(item, faults[item.id])
    return [outcomes[item.id] for item in items]


def _rendered(items: Sequence[Item]) -> list[Rendered | ItemFault]:
    kinds: dict[type[Clip], list[Item]] = defaultdict(list)
    for item in items:
        kinds[type(item.audio)].append(item)
    rendered: dict[str, Rendered | ItemFault] = {}
    for kind, alike in kinds.items():
        rendered.update(zip((item.id for item in alike), kind.render([item.audio for item in alike]), strict=True))
    return [rendered[item.id] for item in items]


def _row(item: Item, passed: Inspected, faults: Sequence[ItemFault]) -> Row:
    clip = passed.clip
    columns = {
        **item.columns,
        **clip.columns,
        "id": item.id,
        "audio": {"bytes": clip.flac, "path": f"{item.id}.flac"},
        "duration": passed.duration,
        "qc": {**passed.qc, "tries": len(faults) + 1},
    }
    failed, took_work = [fault.check for fault in faults], passed.heard_now or not clip.reused
    return Row(item.config, item.split, columns, passed.fingerprint, failed, clip.reused, took_work)


def _rejection(item: Item, faults: Sequence[ItemFault]) -> Rejection:
    tries = f"All {len(faults)} tries failed ({', '.join(fault.check for fault in faults)}). The last: "
    return Rejection(item.id, item.config, item.split, faults[-1].check, tries * (len(faults) > 1) + faults[-1].reason)
