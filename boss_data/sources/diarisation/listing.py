"""The files of a downloaded corpus. Annotations may still lie in their zip, which is read in place, never unpacked."""

import hashlib
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO

from boss_data.audio.streams import SUFFIXES
from boss_data.errors import BossDataError, ItemFault
from boss_data.manifests.manifest import TRAIN
from boss_data.sources.corpus import corpus_files
from boss_data.sources.decoding import WINDOWS_ENCODINGS, readable_name, text_of
from boss_data.sources.diarisation.records import SOURCE_CHECK

VALIDATION, TEST = "validation", "test"
SPLITS = (TRAIN, VALIDATION, TEST)
_SPLIT_NAMED = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("dev", "development", "devtest", "val", "valid", "validation"), VALIDATION),
    **dict.fromkeys(("test", "eval", "evaluation", "evaltest", "evltest"), TEST),
}
MOST_BYTES = 200_000_000
ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz")


@dataclass(eq=False)
class File:
    place: PurePosixPath  # from the source's folder, whose own name is no part of it
    path: Path
    member: str | None = None  # of the zip at `path`
    sha256: str | None = None  # once it has been read
    is_of_a_split: bool = False  # named after a split, like train.rttm, and not after one recording

    @property
    def name(self) -> str:
        return self.place.name

    @property
    def suffix(self) -> str:
        return self.place.suffix.lower()

    @property
    def split(self) -> str | None:
        """Go by the nearest name that is only a split's, or else holds one. A recording's own says nothing."""
        *folders, name = self.place.parts
        names = [*folders, name] if self.is_of_a_split else [one for one in folders if one != name.partition(".")[0]]
        names.reverse()  # the nearest name counts first
        names.sort(key=lambda one: not names_only_a_split(one))
        return next(filter(None, map(split_named, names)), None)

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        if self.member is None:
            with self.path.open("rb") as file:
                yield file
            return
        with _zip(self.path) as archive, archive.open(self.member) as file:
            yield file

    def content(self) -> bytes:
        with self.opened() as file:
            content = file.read(MOST_BYTES + 1)
        if len(content) > MOST_BYTES:
            raise BossDataError(f"{self.place} is over {MOST_BYTES // 10**6} MB. Split it by recording.")
        self.sha256 = hashlib.sha256(content).hexdigest()
        return content

    def text(self, *encodings: str) -> str:
        """`encodings` are those that the corpus is known to use, beside Unicode's. A user's file may have any."""
        if (text := text_of(self.content(), encodings or WINDOWS_ENCODINGS)) is None:
            raise ItemFault(SOURCE_CHECK, f"{self.place} is not text in a known encoding. Save it as UTF-8.")
        return text


@dataclass
class Listing:
    folder: Path
    annotations: list[File] = field(default_factory=list)
    audio: list[File] = field(default_factory=list)
    sought: set[File] = field(default_factory=set)  # audio of the kind that a reader takes
    claimed: set[File] = field(default_factory=set)  # and that has annotations

    @classmethod
    def of(cls, folder: Path, needed: str) -> "Listing":
        listing, paths = cls(folder.resolve()), corpus_files(folder, needed)
        for path in paths:
            file = File(PurePosixPath(*map(readable_name, path.relative_to(folder.absolute()).parts)), path)
            if file.suffix in SUFFIXES:
                listing.audio.append(file)
            elif path.is_file():
                listing.annotations.append(file)
        unpacked = {(file.name, file.path.stat().st_size) for file in listing.annotations}
        for file in listing.ending(".zip"):
            with _zip(file.path) as archive:
                for member in archive.infolist():
                    parts = [part for part in member.filename.split("/") if part.strip(".")]
                    is_shown = parts and not member.is_dir() and not parts[-1].startswith(".")
                    if is_shown and (parts[-1], member.file_size) not in unpacked:
                        listing.annotations.append(File(file.place.joinpath(*parts), file.path, member.filename))
        return listing

    @property
    def sha256(self) -> str:
        """Of the annotations that have been read."""
        return hashlib.sha256(repr(sorted(filter(None, (one.sha256 for one in self.annotations)))).encode()).hexdigest()

    def ending(self, *endings: str) -> list[File]:
        return [file for file in self.annotations if file.name.lower().endswith(endings)]

    @property
    def name(self) -> str:
        return readable_name(self.folder.name)

    def split_of(self, file: File, recording: str = "") -> str:
        """A word in the name of the recording or of the source is the last resort, for those may be anything."""
        by_name = split_named(file.name) or split_named(recording) or split_named(self.name)
        return file.split or _SPLIT_NAMED.get(self.name.lower()) or by_name or TEST


def split_named(name: str) -> str | None:
    named = {_SPLIT_NAMED.get(word) for word in re.split(r"[\W_]", name.lower())} - {None}
    return named.pop() if len(named) == 1 else None


def names_only_a_split(file_name: str) -> bool:
    """Tell train.rttm and ami.train.rttm from staff_training.rttm."""
    return any(part in _SPLIT_NAMED for part in file_name.lower().split("."))


@contextmanager
def _zip(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise BossDataError(
            f"{path} cannot be read ({error}). Download it again, or unpack it and remove it."
        ) from None
