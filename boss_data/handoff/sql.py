"""Query datasets in place with DuckDB."""

import glob
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pyarrow as pa

from boss_data.errors import BossDataError, UsageError
from boss_data.files import is_unicode
from boss_data.handoff.ratings import RATINGS_SCHEMA, ratings_table
from boss_data.manifests.folder import DatasetFolder
from boss_data.manifests.manifest import REJECTED

BATCH_ROWS = 256  # small, as a row may hold audio


class Session:
    """The views `samples`, `rejected` and `ratings`. DuckDB reads only the columns that a query names."""

    def __init__(self, folders: Sequence[Path]) -> None:
        if not folders:
            raise UsageError("Give at least one dataset's folder.")
        samples, rejected = [], []
        self._unread_ratings = []
        for name, folder in _named(folders).items():
            manifest = DatasetFolder(folder).manifest()
            samples += [
                _select([folder / shard.path for shard in shards], dataset=name, config=config, split=split)
                for config in manifest.configs
                for split, shards in manifest.splits_of(config).items()
            ]
            rejected.append(_select([folder / REJECTED], dataset=name))
            self._unread_ratings.append((name, folder, manifest))
        self.connection = duckdb.connect()
        with _explaining_errors():
            self.connection.execute("SET enable_progress_bar = false")
            for view, selects in (("samples", samples), ("rejected", rejected)):
                self.connection.execute(f"CREATE VIEW {view} AS {' UNION ALL BY NAME '.join(selects)}")
            self.connection.register("ratings", RATINGS_SCHEMA.empty_table())

    def query(self, statement: str) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
        _refuse_undecoded(statement)
        # Only when named, for matching ratings to rows reads every shard, and a bad file should stop nothing else.
        if self._unread_ratings and "ratings" in statement.lower():
            self.connection.register("ratings", pa.concat_tables(ratings_table(*one) for one in self._unread_ratings))
            self._unread_ratings = []
        with _explaining_errors():
            if not duckdb.extract_statements(statement):
                raise UsageError("The query is empty.")
            if (result := self.connection.sql(statement)) is None:
                return pa.schema([]), iter(())
            reader: pa.RecordBatchReader = result.to_arrow_reader(BATCH_ROWS)
        return reader.schema, _batches(reader)

    def close(self) -> None:
        self.connection.close()


def split_statements(text: str) -> tuple[list[str], str]:
    """Return the statements that a semicolon has ended, and the start of the next. Bare comments are left out."""
    _refuse_undecoded(text)
    encoded = text.encode()  # DuckDB counts in bytes
    ends = [start for start, _ in duckdb.tokenize(text) if encoded[start : start + 1] == b";"]
    *whole, rest = (encoded[after + 1 : end].decode() for after, end in zip([-1, *ends], [*ends, None], strict=True))
    return list(filter(_has_code, whole)), rest if _has_code(rest) else ""


def _refuse_undecoded(text: str) -> None:
    if not is_unicode(text):
        raise UsageError("The query is not UTF-8 text.")


def _has_code(text: str) -> bool:
    return bool(re.sub(r"--.*|/\*(?s:.*?)\*/", "", text).strip())


def _batches(reader: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
    with _explaining_errors():
        yield from reader


@contextmanager
def _explaining_errors() -> Iterator[None]:
    try:
        yield
    except (duckdb.Error, pa.ArrowException, OSError) as error:
        raise BossDataError(str(error)) from None


def _named(folders: Sequence[Path]) -> dict[str, Path]:
    """Name each dataset after its folder or, where two share a name, after its path. One given twice counts once."""
    given = {folder.resolve(): folder for folder in folders}
    uses = Counter(place.name for place in given)
    return {place.name if uses[place.name] == 1 else str(folder): folder for place, folder in given.items()}


def _select(paths: Iterable[Path], **constants: str) -> str:
    files = []
    for path in paths:
        if not path.is_file():
            raise BossDataError(f"{path} is missing. Run boss-data verify on its dataset, or build it again.")
        files.append(_literal(glob.escape(str(path.absolute()))))
    labels = ", ".join(f"{_literal(value)} AS {name}" for name, value in constants.items())
    return f"SELECT {labels}, * FROM read_parquet([{', '.join(files)}], hive_partitioning = false)"


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
