"""Figures with their bootstrap intervals."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from boss_data.handoff.score.predictions import Predictions

RESAMPLES, ALL = 1_000, "all"
INTERVALS = f"Figures are percentages, with 95% intervals from {RESAMPLES:,} bootstrap draws."


class Tally(NamedTuple):
    """A row's share of a ratio. Rows of one unit, such as a question in six dialects, are drawn together."""

    unit: str
    part: float
    whole: float


def unit_of(row: Mapping[str, Any]) -> str:
    """Name what a row is one form of."""
    return str(row.get("item_id") or (row.get("condition") and row["base_id"]) or row["id"])


@dataclass(frozen=True)
class Estimate:
    value: float
    count: int
    draws: np.ndarray | None  # None if there is only one unit to draw

    @classmethod
    def of(cls, tallies: Sequence[Tally]) -> "Estimate | None":
        units = defaultdict[str, np.ndarray](lambda: np.zeros(2))
        for unit, *amounts in tallies:
            units[unit] += amounts
        if not sum(tally.whole for tally in tallies):
            return None
        parts, wholes = np.array([units[unit] for unit in sorted(units)]).T
        # By the units, so that a figure's interval is the same whatever else is scored, and languages are independent.
        rng = np.random.default_rng(zlib.crc32("".join(sorted(units)).encode()))
        picks = (rng.integers(len(parts), size=len(parts)) for _ in range(RESAMPLES))
        draws = (
            np.array([parts[pick].sum() / (wholes[pick].sum() or np.nan) for pick in picks]) if len(parts) > 1 else None
        )
        return cls(parts.sum() / wholes.sum(), len(tallies), draws)

    @classmethod
    def mean(cls, estimates: Sequence["Estimate"]) -> "Estimate":
        draws = [one.draws for one in estimates if one.draws is not None]
        value, count = float(np.mean([one.value for one in estimates])), sum(one.count for one in estimates)
        return cls(value, count, np.mean(draws, axis=0) if len(draws) == len(estimates) else None)


@dataclass(frozen=True)
class Result:
    split: str
    by: str
    group: str
    metric: str
    count: int  # of rows, or for DER of recordings
    value: float
    low: float | None
    high: float | None


@dataclass
class Scoring:
    predictions: Predictions
    collar: float
    skip_overlap: bool
    results: list[Result] = field(default_factory=list)
    notes: dict[str, None] = field(default_factory=dict)
    missing: dict[str, None] = field(default_factory=dict)
    used: set[str] = field(default_factory=set)

    def has(self, name: str, ids: Iterable[str]) -> bool:
        return any(name in self.predictions.fields.get(id, ()) for id in ids)

    def take(self, id: str, name: str) -> Any:
        """Give None for what is missing or in dispute."""
        self.used.add(id)
        if name not in (fields := self.predictions.fields.get(id, {})):
            self.missing[id] = None
        return fields.get(name)

    def note(self, line: str) -> None:
        self.notes[line] = None

    def add(self, split: str, by: str, group: str, metric: str, estimate: Estimate | None) -> None:
        if estimate:
            low, high = (None, None) if estimate.draws is None else 100 * np.nanpercentile(estimate.draws, [2.5, 97.5])
            ends = (None if end is None else round(float(end), 6) for end in (low, high))
            self.results.append(
                Result(split, by, group, metric, estimate.count, round(float(100 * estimate.value), 6), *ends)
            )

    def add_by(self, metric: str, tallied: Sequence[tuple[Mapping[str, Any], Tally]], labels: Sequence[str]) -> None:
        """Give a figure for all of some rows, and for each value of each label that has more than one."""
        for by in (ALL, *labels):
            groups = defaultdict(list)
            for row, tally in tallied:
                if (group := ALL if by == ALL else row.get(by)) is not None:
                    groups[group].append(tally)
            if by == ALL or len(groups) > 1 or (by == "config" and "default" not in groups):
                for group in sorted(groups):
                    self.add(tallied[0][0]["split"], by, str(group), metric, Estimate.of(groups[group]))
