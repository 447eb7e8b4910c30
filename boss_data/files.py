"""Hashes, writes that never leave half a file, and the cache's place."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("BOSS_DATA_CACHE") or platformdirs.user_cache_dir("boss-data")).expanduser().absolute()


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Add the file's name to a failed write, which the system reports without one."""
    try:
        yield
    except OSError as error:
        error.filename = str(path)
        raise


def flush_to_disk(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())


def write_whole(path: Path, content: bytes) -> None:
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with naming(path):
            with partial.open("wb") as file:
                file.write(content)
                flush_to_disk(file)
            partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
