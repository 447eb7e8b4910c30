"""Rows of one config that hold the same recording."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from boss_data.audio import codec
from boss_data.errors import first_few
from boss_data.manifests.manifest import TRAIN
from boss_data.manifests.quality import Finding
from boss_data.manifests.rows import Rows
from boss_data.manifests.summary import counted
from boss_data.qc.sets.fingerprint import alike_pairs, same_recording

LEAK_CHECK = "leak"
COMPARED_SECONDS = 120
# Rows made of the same few pieces are all alike and none the same. Leaks are sought whatever that costs.
MOST_FALSE_ALARMS = 100


@dataclass(frozen=True)
class Copy:
    id: str
    split: str


def find_copies(rows: Rows, fingerprints: bytes | bytearray) -> tuple[list[list[Copy]], bool]:
    """Group the rows that share a recording, and say if all were sought. Only alike rows' audio is read."""
    leaders: dict[int, int] = {}
    copies: dict[int, Copy] = {}

    def leader(number: int) -> int:
        while (above := leaders.get(number, number)) != number:
            leaders[number] = number = leaders.get(above, above)
        return number

    @lru_cache(maxsize=16)
    def audio(number: int) -> bytes:
        row = rows[number]
        copies[number] = Copy(row["id"], row["split"])
        return bytes(row["audio"]["bytes"])

    false_alarms, is_whole = 0, True
    for one, other in alike_pairs(fingerprints):
        is_within = rows.shard_of(one).split == rows.shard_of(other).split
        if leader(one) == leader(other):
            continue
        if is_within and false_alarms >= MOST_FALSE_ALARMS:
            is_whole = False
        elif _same(audio(one), audio(other)):
            leaders[leader(other)] = leader(one)
        else:
            false_alarms += is_within
    groups: dict[int, list[Copy]] = defaultdict(list)
    for number in sorted(copies):
        groups[leader(number)].append(copies[number])
    return [group for group in groups.values() if len(group) > 1], is_whole


def leaks(groups: Sequence[Sequence[Copy]]) -> dict[str, str]:
    """Give the id of each train row whose audio an evaluation split has too, and the reason to reject it."""
    reasons: dict[str, str] = {}
    for group in groups:
        if evaluated := next((copy for copy in group if copy.split != TRAIN), None):
            reason = f"It has the same audio as {evaluated.id} in {evaluated.split}."
            reasons |= {copy.id: reason for copy in group if copy.split == TRAIN}
    return reasons


def findings(
    config: str, groups: Sequence[Sequence[Copy]], leaked: Collection[str], is_whole: bool
) -> Iterator[Finding]:
    """`leaked` has the ids of the train rows that were rejected."""
    if not is_whole:
        message = "So many rows of a split sound alike that only the nearest were compared. Others may be duplicates."
        yield Finding(check="alike audio", config=config, message=message)
    if leaked:
        message = (
            f"Rejected {counted(len(leaked), 'train row')} with audio that an evaluation split has too: "
            f"{first_few(list(leaked))}."
        )
        yield Finding(check=LEAK_CHECK, config=config, message=message)
    by_splits: dict[str, list[str]] = defaultdict(list)
    for group in groups:
        if len(kept := [copy for copy in group if copy.id not in leaked]) > 1:
            splits = " and ".join(dict.fromkeys(copy.split for copy in kept))
            by_splits[splits].append(f"({first_few([copy.id for copy in kept], 3)})")
    for splits, named in by_splits.items():
        message = f"{counted(len(named), 'recording')} in more than one row of {splits}, all kept: {first_few(named)}."
        yield Finding(check="duplicate audio", config=config, message=message)


def _same(one: bytes, other: bytes) -> bool:
    return one == other or same_recording(codec.decode(one, COMPARED_SECONDS), codec.decode(other, COMPARED_SECONDS))
