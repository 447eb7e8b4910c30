"""A dataset's folder: one build at a time, and a swap that shows readers the old version or the new."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from boss_data.errors import BossDataError, first_few
from boss_data.manifests.manifest import MANIFEST, SHARD_PATTERN, Manifest, read_manifest

PRIVATE = ".boss-data"
SWAP_WAIT_SECONDS = 30


class DatasetFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.staging = path / PRIVATE / "staging"
        # Staging gets this name once it is complete, so any command can carry an interrupted swap forward.
        self.incoming = path / PRIVATE / "incoming"

    def manifest(self) -> Manifest:
        """Read the manifest of the whole version that the folder holds."""
        if self.incoming.exists():
            with suppress(Timeout), FileLock(self.path / PRIVATE / "lock", timeout=SWAP_WAIT_SECONDS):
                self._finish_swap()
        if not (self.path / MANIFEST).is_file():
            raise BossDataError(f"{self.path} is not a dataset: {self._why_no_manifest()}")
        return read_manifest(self.path / MANIFEST)

    def previous(self) -> Manifest | None:
        """Return the dataset that a build would replace, if any. A folder that is not ours is refused."""
        if (self.path / MANIFEST).is_file() or self.incoming.exists():
            try:
                return self.manifest()
            except BossDataError as error:
                raise BossDataError(f"{error} Nothing in {self.path} was changed; choose another --out.") from None
        if self.path.is_file():
            raise BossDataError(f"{self.path} is a file. Give --out a folder.")
        if others := sorted({entry.name for entry in self.path.glob("*")} - {PRIVATE, ".DS_Store"}):
            raise BossDataError(
                f"{self.path} is not a boss-data dataset, and holds {first_few(others)}. "
                "Give --out a new or empty folder."
            )
        return None

    @contextmanager
    def building(self) -> Iterator[Path]:
        """Hold the folder's lock, and give an empty staging folder that is removed unless committed."""
        lock = FileLock(self.path / PRIVATE / "lock", timeout=0)
        self.staging.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise BossDataError(
                f"Another build is writing to {self.path}. Wait for it to end, or choose another --out."
            ) from None
        try:
            self._finish_swap()
            shutil.rmtree(self.staging, ignore_errors=True)
            self.staging.mkdir()
            yield self.staging
        finally:
            shutil.rmtree(self.staging, ignore_errors=True)
            lock.release()

    def commit(self) -> None:
        self.staging.replace(self.incoming)
        self._finish_swap()

    def shard_paths(self) -> set[str]:
        """List the files that are named like shards, whether or not the manifest has them."""
        paths = (path.relative_to(self.path).as_posix() for path in self.path.glob("data/*/*"))
        return {path for path in paths if re.match(SHARD_PATTERN, path)}

    def _finish_swap(self) -> None:
        """Every step can be done again, so it does not matter where an earlier try stopped."""
        if not self.incoming.exists():
            return
        waiting = [path.relative_to(self.incoming) for path in self.incoming.rglob("*") if path.is_file()]
        # New shards come first, unseen until the manifest and card name them.
        for path in sorted(waiting, key=lambda path: (path.parts[0] != "data", path.name != MANIFEST)):
            (self.path / path).parent.mkdir(parents=True, exist_ok=True)
            (self.incoming / path).replace(self.path / path)
        for stale in self.shard_paths() - {shard.path for shard in read_manifest(self.path / MANIFEST).shards}:
            (self.path / stale).unlink()
            with suppress(OSError):  # the config still has files
                (self.path / stale).parent.rmdir()
        shutil.rmtree(self.incoming)

    def _why_no_manifest(self) -> str:
        if not self.path.is_dir():
            return "it is a file. Give the dataset's folder." if self.path.exists() else "there is no such folder."
        if (self.path / PRIVATE).exists():
            return "its first build has not finished. Run the build again to resume it."
        inside = sorted(str(path.parent) for path in self.path.glob(f"*/{MANIFEST}"))
        return f"it has no {MANIFEST}." + (f" Did you mean {first_few(inside)}?" if inside else "")
