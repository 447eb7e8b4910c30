"""Score a model's output on a dataset. The dataset's columns decide the metrics."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from boss_data.errors import BossDataError, UsageError, first_few
from boss_data.handoff.caveats import caveats
from boss_data.handoff.dataset import Dataset
from boss_data.handoff.score import diarisation, recognition, removal, replies
from boss_data.handoff.score.predictions import read_predictions
from boss_data.handoff.score.results import INTERVALS, Result, Scoring
from boss_data.manifests.manifest import TRAIN
from boss_data.manifests.schema import RULE_DRIVEN
from boss_data.manifests.summary import counted

LONGEST_COLLAR = 10


@dataclass(frozen=True)
class Scores:
    results: list[Result]
    notes: list[str]
    missing: list[str]  # ids
    unknown: list[str]
    repeated: list[str]


def score(
    dataset: Dataset,
    files: Sequence[Path],
    configs: Sequence[str],
    splits: Sequence[str],
    collar: float,
    skip_overlap: bool,
) -> Scores:
    by_column = {"segments": diarisation, "metric": recognition, "tags": removal}
    metrics = next((module for column, module in by_column.items() if column in dataset.columns), replies)
    if not 0 <= collar <= LONGEST_COLLAR:
        raise UsageError(f"--collar is in seconds, from 0 to {LONGEST_COLLAR}.")
    if (collar or skip_overlap) and metrics is not diarisation:
        raise UsageError("--collar and --skip-overlap apply only to diarisation.")
    predictions, shards = read_predictions(files), dataset.shards(configs, splits)
    if predictions.turns and metrics is not diarisation:
        raise BossDataError(f"{dataset.manifest.builder} is not scored on RTTM. Give JSONL with id and prediction.")
    if not splits:
        shards = [shard for shard in shards if shard.split != TRAIN] or shards
    scoring, rule_driven = Scoring(predictions, collar, skip_overlap), set[str]()
    for split in dict.fromkeys(shard.split for shard in shards):
        own = [shard for shard in shards if shard.split == split]
        rows = list(dataset.scan(own, ["id", "speech_origin", *metrics.COLUMNS]))
        is_predicted = any(name in predictions for row in rows for name in metrics.names_of(row))
        if splits and not is_predicted:
            raise BossDataError(f"No prediction has an id of {split}, whose rows are such as {rows[0]['id']}.")
        if is_predicted:
            metrics.score(rows, scoring)
            rule_driven |= {row["config"] for row in rows if row["speech_origin"] == RULE_DRIVEN}
        else:
            scoring.note(f"No prediction is of {split}, so it is not scored.")
    unknown = [id for id in predictions.ids if id not in scoring.used]
    if scoring.used and not scoring.results:
        raise BossDataError("--collar and --skip-overlap leave no speech to score.")
    if not scoring.results:
        raise BossDataError(
            f"No prediction has an id of the rows to score in {dataset.label}. They have {first_few(unknown, 3)}, and "
            f"the rows have such as {rows[0]['id']}. A train split is scored only with --split train."
        )
    missing, repeated = list(scoring.missing), list(predictions.repeated)
    for ids, noun, fate in (
        (missing, "missing prediction", "counted as wrong"),
        (unknown, "unknown id", "not of the configs and splits scored"),
        (repeated, "repeated id", "counted as wrong where the repeats differ"),
    ):
        if ids:
            scoring.note(f"{counted(len(ids), noun)}, {fate}: {first_few(ids)}.")
    notes = [INTERVALS, *scoring.notes, *caveats(dataset.manifest, rule_driven)]
    return Scores(scoring.results, notes, missing, unknown, repeated)
