"""The one way from a builder's plan to a committed dataset."""

import platform
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from importlib import metadata
from itertools import chain
from pathlib import Path

import soundfile

from boss_data.files import sha256_of, write_whole
from boss_data.manifests.card import write_card
from boss_data.manifests.folder import DatasetFolder
from boss_data.manifests.manifest import CARD, MANIFEST, REJECTED, Count, Manifest, Quality, Shard
from boss_data.manifests.schema import arrow_schema
from boss_data.manifests.shards import Rejection, ShardWriter, rejections_as_parquet
from boss_data.pipeline import guards
from boss_data.pipeline.builder import Builder
from boss_data.pipeline.executors import LocalWorkers, affordable_workers, in_order
from boss_data.pipeline.planning import Counts, chunks, count_plan
from boss_data.pipeline.progress import showing_progress
from boss_data.pipeline.render import Row, render_chunk
from boss_data.version import __version__

# The libraries that have a say in a shard's bytes.
LIBRARIES = (
    "cn2an", "jieba", "numpy", "opencc", "pyarrow", "pypinyin", "soundfile", "tojyutping", "torch", "torchaudio",
    "zhruby",
)  # fmt: skip
CHUNKS_AHEAD = 4  # for each worker, so that one long chunk does not idle the rest


@dataclass
class BuildResult:
    folder: Path
    counts: list[Count]
    manifest: Manifest | None = None  # None after a dry run
    rejections: list[Rejection] = field(default_factory=list)
    reused: int = 0  # rows whose audio came from the cache
    seconds: float = 0
    # After a rebuild from a manifest: whether the shards have the same bytes, and what was not the same going in.
    reproduced: bool | None = None
    differences: list[str] = field(default_factory=list)


def build(builder: Builder, *, progress_bar: bool = False) -> BuildResult:
    started, folder = time.monotonic(), DatasetFolder(builder.folder)
    counts, inputs = count_plan(builder), builder.inputs()
    result = BuildResult(builder.folder, list(counts.values()))
    guards.refuse_own_inputs(folder.path, inputs)
    guards.refuse_losses(builder, inputs, folder.previous(), {count.config for count in result.counts})
    if builder.dry_run:
        return result

    builder.prepare()
    workers = builder.workers or builder.max_workers() or affordable_workers()
    total = sum(count.planned for count in result.counts)
    with folder.building() as staging:
        with LocalWorkers(workers) as executor, showing_progress(builder.name, total, bar=progress_bar) as advance:
            outcomes = chain.from_iterable(in_order(executor, render_chunk, chunks(builder), workers * CHUNKS_AHEAD))
            shards = _stage_rows(builder, outcomes, staging, counts, result, advance)
        guards.refuse_heavy_rejection(builder, result.counts, result.rejections)
        # Again, for a config may have lost all its rows, and the folder may have changed while we worked.
        guards.refuse_losses(builder, inputs, folder.previous(), {shard.config for shard in shards})
        result.manifest = Manifest(
            builder=builder.name,
            options=builder.recipe_options(),
            inputs=inputs,
            models=builder.models(),
            versions=_versions(),
            terms=builder.terms(),
            counts=result.counts,
            qc=Quality(
                checks=list(builder.checks()),
                not_checked=list(builder.not_checked()),
                rejected_by_check=Counter(rejection.check for rejection in result.rejections),
            ),
            shards=shards,
        )
        _stage_documents(builder, result.manifest, result.rejections, staging)
        folder.commit()
    result.seconds = time.monotonic() - started
    return result


def _stage_rows(
    builder: Builder,
    outcomes: Iterable[Row | Rejection],
    staging: Path,
    counts: Counts,
    result: BuildResult,
    advance: Callable[[bool], None],
) -> list[Shard]:
    """Write the rows to shards, and account for each outcome in `counts` and `result`."""
    schema = arrow_schema(builder.columns(), builder.sample_rate)
    writers = {part: ShardWriter(staging, *part, schema) for part in counts}
    with ExitStack() as cleanup:
        for writer in writers.values():
            cleanup.callback(writer.abandon)
        for outcome in outcomes:
            count = counts[outcome.config, outcome.split]
            if isinstance(outcome, Rejection):
                count.rejected += 1
                result.rejections.append(outcome)
            else:
                writers[outcome.config, outcome.split].add(outcome.columns)
                count.written += 1
                count.seconds = round(count.seconds + outcome.columns["duration"], 6)
                result.reused += outcome.reused
            advance(isinstance(outcome, Row) and not outcome.reused)
        return [shard for writer in writers.values() for shard in writer.finish()]


def _stage_documents(builder: Builder, manifest: Manifest, rejections: list[Rejection], staging: Path) -> None:
    card = write_card(
        manifest, builder.describe(manifest.configs), builder.columns(), builder.recipe_options(public=True)
    )
    write_whole(staging / CARD, card.encode())
    write_whole(staging / REJECTED, rejections_as_parquet(rejections))
    manifest.files = {name: sha256_of(staging / name) for name in (CARD, REJECTED)}
    write_whole(staging / MANIFEST, manifest.model_dump_json(indent=2).encode() + b"\n")


def _versions() -> dict[str, str]:
    return {
        "boss-data": __version__,
        "python": platform.python_version(),
        "libsndfile": soundfile.__libsndfile_version__,
        **{library: metadata.version(library) for library in LIBRARIES},
    }
