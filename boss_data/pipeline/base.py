"""The built dataset that another is derived from."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from boss_data.errors import BossDataError, UsageError, first_few, unknown
from boss_data.manifests.folder import DatasetFolder
from boss_data.manifests.manifest import Input
from boss_data.manifests.rows import Rows
from boss_data.pipeline.items import Item
from boss_data.pipeline.recorded import BuiltClip
from boss_data.qc.asr import judgement
from boss_data.speech.dialects import MANDARIN

SPLIT = "test"


class BaseSet:
    """The evaluation rows of one config."""

    def __init__(self, folder: Path, config: str | None) -> None:
        self.folder, self.manifest = folder, DatasetFolder(folder).manifest()
        self.config = self._chosen(config)
        if not (shards := self.manifest.splits_of(self.config).get(SPLIT)):
            raise BossDataError(f"{folder} has no {SPLIT} split in {self.config}, and only that is used.")
        self.rows = Rows(folder, shards).verified()
        self.columns = self.rows.columns

    def input(self) -> Input:
        digest = hashlib.sha256("".join(shard.sha256 for shard in self.rows.shards).encode()).hexdigest()
        name = f"{self.manifest.builder} {self.config}"
        return Input(role="from", name=name, sha256=digest, path=str(self.folder.absolute()))

    def items(self, config: str, columns: Sequence[str], sample_rate: int) -> Iterator[Item]:
        """Yield each row as it stands, with null in those of these columns that it lacks."""
        for row in self.rows.scan(["id", "audio", "qc", *(name for name in columns if name in self.columns)]):
            measured = {name: row["qc"][name] for name in ("tone_error", *judgement.MEASUREMENTS) if name in row["qc"]}
            clip = BuiltClip(row["audio"]["bytes"], measured, sample_rate)
            yield Item(row["id"], config, SPLIT, {name: row.get(name) for name in columns}, clip)

    def _chosen(self, typed: str | None) -> str:
        configs = self.manifest.configs
        if typed is not None:
            if not (named := [config for config in configs if config.lower() == typed.strip().lower()]):
                raise UsageError(unknown("config", typed, configs))
            return named[0]
        if MANDARIN not in configs and len(configs) > 1:
            raise UsageError(f"{self.folder} has the configs {first_few(configs, 20)}. Pick one with --from-config.")
        return MANDARIN if MANDARIN in configs else configs[0]
