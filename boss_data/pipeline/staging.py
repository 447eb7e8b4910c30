"""Rows on their way into shards, with the account of every outcome."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pyarrow as pa

from boss_data.manifests.manifest import Shard
from boss_data.manifests.rows import Rows
from boss_data.manifests.shards import Rejection, ShardWriter
from boss_data.pipeline.planning import Counts
from boss_data.pipeline.render import Row


class Stage:
    def __init__(self, folder: Path, schema: pa.Schema, counts: Counts) -> None:
        self.folder, self.schema, self.counts = folder, schema, counts
        self.rejections: list[Rejection] = []
        self.retried = Counter[str]()
        self.reused = 0
        self._shards: dict[tuple[str, str], list[Shard]] = {}
        self._fingerprints: dict[tuple[str, str], bytearray] = defaultdict(bytearray)

    @property
    def shards(self) -> list[Shard]:
        return [shard for own in self._shards.values() for shard in own]

    def rows(self, config: str) -> Rows:
        return Rows(self.folder, (shard for shard in self.shards if shard.config == config))

    def take_fingerprints(self, config: str) -> bytes:
        """Give those of a config's rows, in their order."""
        return b"".join(self._fingerprints.pop(part, b"") for part in self._shards if part[0] == config)

    def write(self, outcomes: Iterable[Row | Rejection], advance: Callable[[bool], None]) -> None:
        writers = {part: ShardWriter(self.folder, *part, self.schema) for part in self.counts}
        with ExitStack() as cleanup:
            for writer in writers.values():
                cleanup.callback(writer.abandon)
            for outcome in outcomes:
                if isinstance(outcome, Rejection):
                    self._reject(outcome)
                else:
                    self._keep(writers[outcome.config, outcome.split], outcome.columns)
                    self._fingerprints[outcome.config, outcome.split] += outcome.fingerprint
                    self.retried.update(outcome.failed_checks)
                    self.reused += outcome.reused
                advance(isinstance(outcome, Row) and outcome.took_work)
            self._shards = {part: writer.finish() for part, writer in writers.items()}

    def drop(self, config: str, split: str, check: str, reasons: Mapping[str, str]) -> None:
        """Write a split again without some rows, freeing each old shard once it is read."""
        count, writer = self.counts[config, split], ShardWriter(self.folder, config, split, self.schema)
        count.written, count.seconds = 0, 0
        # Out of the way first, for an unchanged shard comes out under its old name.
        old = [shard.model_copy(update={"path": f"{shard.path}.old"}) for shard in self._shards[config, split]]
        for shard in old:
            (self.folder / shard.path.removesuffix(".old")).rename(self.folder / shard.path)
        with ExitStack() as cleanup:
            cleanup.callback(writer.abandon)
            for shard in old:
                for row in Rows(self.folder, [shard]).scan(self.schema.names):
                    if row["id"] in reasons:
                        self._reject(Rejection(row["id"], config, split, check, reasons[row["id"]]))
                    else:
                        self._keep(writer, {name: row[name] for name in self.schema.names})
                (self.folder / shard.path).unlink()
            self._shards[config, split] = writer.finish()

    def _keep(self, writer: ShardWriter, columns: Mapping[str, Any]) -> None:
        writer.add(columns)
        count = self.counts[writer.config, writer.split]
        count.written += 1
        count.seconds = round(count.seconds + columns["duration"], 6)

    def _reject(self, rejection: Rejection) -> None:
        self.counts[rejection.config, rejection.split].rejected += 1
        self.rejections.append(rejection)
