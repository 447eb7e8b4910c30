"""The BoSS sets: right answers, replies in the dialect, and judges' scores."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import Any

from boss_data.errors import BossDataError, first_few
from boss_data.handoff.score.predictions import DIALECT, JUDGEMENTS, LISTENED, TEXT, TOP_JUDGEMENT
from boss_data.handoff.score.results import Estimate, Scoring, Tally, unit_of
from boss_data.manifests.rows import Row
from boss_data.manifests.summary import counted
from boss_data.speech.dialects import DIALECTS

LABELS = ("config", "topic", "num_turns", "fact_turn", "challenge", "emotion", "age_group", "event", "position")
COLUMNS = ("item_id", "condition", "base_id", "answers", "dialect", *LABELS)
POWER = 2  # of the BoSS paper's equation 10
_CLASSIFIERS = {
    "ct": "yue",
    "zhs": "cmn-x-henan",
    "zhc": "cmn-x-sichuan",
    "zhd": "cmn-x-dongbei",
    "wuy": "wuu",
    "mand": "cmn",
}
_DIALECT_NAMED = {name: one.name for one in DIALECTS.values() for name in (one.name, one.language, one.chinese)}
_DIALECT_NAMED |= {label: _DIALECT_NAMED[language] for label, language in _CLASSIFIERS.items()}
_NOTES = {
    "accuracy": "A reply is right if it holds an answer, so one that denies the answer, or lists several, is too.",
    "judged": f"judged is 100 × (s / 5)^{POWER}, averaged over rows, where s is the mean of a row's scores.",
}

Metric = tuple[str, str, Callable[[Row, Any], float]]  # its name, the field that it needs, and a row's credit


def names_of(row: Row) -> Sequence[str]:
    return [row["id"]]


def score(rows: Sequence[Row], scoring: Scoring, replies: str = TEXT) -> None:
    possible, ids = list(_metrics(rows, replies)), [row["id"] for row in rows]
    if scoring.has(DIALECT, ids):
        possible = [metric for metric in possible if metric[1] != LISTENED]
        named = Counter(scoring.predictions.fields.get(id, {}).get(DIALECT) for id in ids)
        if others := [name for name in named if name and name.strip().lower() not in _DIALECT_NAMED]:
            scoring.note(f"These are none of the six varieties, and count as wrong: {first_few(others)}.")
    if not (metrics := [metric for metric in possible if scoring.has(metric[1], ids)]):
        needed = " or ".join(f'"{field}"' for _, field, _ in possible if field != LISTENED)
        raise BossDataError(
            f"To score this set, each line needs {needed}. TELEVAL's judges and classifiers give such results."
        )
    for name, field, credit in metrics:
        tallied = [
            (
                row,
                Tally(
                    unit_of(row),
                    0 if (given := scoring.take(row["id"], field)) is None else credit(row, given),
                    1,
                ),
            )
            for row in rows
            if name != "accuracy" or row["answers"]
        ]
        scoring.add_by(name, tallied, LABELS)
        _on_shared_items(name, tallied, scoring)
        if field == JUDGEMENTS:
            _note_uneven_judging(ids, scoring)
        if name in _NOTES:
            scoring.note(_NOTES[name])


def _metrics(rows: Sequence[Row], replies: str) -> Iterator[Metric]:
    from boss_data.handoff.score.matching import is_right  # its dictionaries are slow to load

    columns = rows[0].keys()
    if any(row.get("answers") for row in rows):
        yield "accuracy", replies, lambda row, reply: is_right(reply, row["answers"])
    if is_chitchat := "dialect" in columns and not columns & {"answers", "event"}:
        yield "in dialect", DIALECT, lambda row, name: _DIALECT_NAMED.get(name.strip().lower()) == row["dialect"]
        yield "in dialect", LISTENED, lambda _, credit: credit
    if "emotion" in columns:
        yield "reply's emotion", LISTENED, lambda _, credit: credit
    if is_chitchat or columns & {"emotion", "age_group", "event"}:
        yield "judged", JUDGEMENTS, lambda _, scores: (fmean(scores) / TOP_JUDGEMENT) ** POWER


def _note_uneven_judging(ids: Sequence[str], scoring: Scoring) -> None:
    judged = Counter(len(scoring.predictions.fields.get(id, {}).get(JUDGEMENTS) or ()) for id in ids)
    if len(judged.keys() - {0}) > 1:
        counts = ", ".join(f"{count} for {counted(rows, 'row')}" for count, rows in sorted(judged.items()))
        scoring.note(f"Rows have different numbers of judgements, so a run may have been cut short: {counts}.")


def _on_shared_items(metric: str, tallied: Sequence[tuple[Row, Tally]], scoring: Scoring) -> None:
    """Checks reject other items in each dialect, so only those that all have compare fairly."""
    configs = sorted({row["config"] for row, _ in tallied})
    holders = Counter(unit for unit, _ in {(tally.unit, row["config"]) for row, tally in tallied})
    for config in configs if len(configs) > 1 else ():
        shared = [tally for row, tally in tallied if row["config"] == config and holders[tally.unit] == len(configs)]
        scoring.add(tallied[0][0]["split"], "config, on shared items", config, metric, Estimate.of(shared))
