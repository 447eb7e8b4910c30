"""Read a user's table of text, however a spreadsheet, a script or a person saved it."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import chardet
import pyarrow as pa
import pyarrow.parquet as pq

from boss_data.errors import BossDataError, first_few

MAX_BYTES, MAX_ROWS = 1_000_000_000, 1_000_000
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5hkscs"]
SEPARATORS = "\t,;|，；"  # the tab is first, so that under a lone heading a comma is part of the sentence
HEADER_WITHIN_LINES = 30
OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".numbers", ".docx", ".doc", ".rtf", ".pdf", ".zip", ".gz")


@dataclass(frozen=True)
class Row:
    place: str  # "line 3" or "row 3"
    cells: dict[str, str]  # only those wanted and not blank


def read_table(path: Path, key: str, others: Sequence[str]) -> list[Row]:
    """Read the columns `key` and `others`. A plain text file gives a `key` a line. Blank rows are passed over."""
    if not path.is_file():
        raise BossDataError(f"{path} is a folder; give a file." if path.is_dir() else f"There is no file {path}.")
    suffix, wanted = path.suffix.lower(), [key, *others]
    if suffix in OTHER_FORMATS:
        raise BossDataError(f"{path} is a {suffix} file. Save it as CSV, TSV, JSONL, Parquet or plain text.")
    if suffix in (".parquet", ".pq"):
        records = _parquet_records(path, wanted)
    elif suffix in (".jsonl", ".ndjson", ".json"):
        records = _json_records(path, _decoded(path))
    else:
        records = _text_records(path, _decoded(path), wanted)
    rows: list[Row] = []
    for place, record in records:
        cells = _wanted_cells(record, wanted, f"{path}, {place},")
        if cells and key not in cells:
            raise BossDataError(f'{path}, {place}, has no "{key}". Fill it in, or remove the row.')
        if cells and len(rows) == MAX_ROWS:
            raise _too_many_rows(path)
        if cells:
            rows.append(Row(place, cells))
        elif filled := [name for name, value in record if value not in (None, "") and str(value).strip()]:
            raise BossDataError(f'{path}, {place}, has no "{key}", only {first_few(filled)}.')
    if not rows:
        raise BossDataError(f"{path} has no rows.")
    return rows


Record = tuple[str, Sequence[tuple[str, Any]]]


def _name(heading: str) -> str:
    return heading.strip().strip("\ufeff\"'").casefold()


def _wanted_cells(record: Iterable[tuple[str, Any]], wanted: Sequence[str], place: str) -> dict[str, str]:
    cells: dict[str, str] = {}
    for heading, value in record:
        if (name := _name(heading)) not in wanted:
            continue
        if name in cells:
            raise BossDataError(f'{place} has two columns named "{name}". Rename one.')
        if isinstance(value, list | dict | bytes | bool):
            raise BossDataError(f'{place} has a {type(value).__name__} in "{name}", where text belongs.')
        # pandas turns a column of whole numbers into floats, and its blanks into NaN.
        if isinstance(value, float):
            value = None if value != value else int(value) if value.is_integer() else value
        cells[name] = "" if value is None else str(value).replace("\r\n", "\n").strip().strip("\ufeff")
        if any("\ud800" <= character <= "\udfff" for character in cells[name]):
            raise BossDataError(f'{place} has half of a \\u escape pair in "{name}".')
    return {name: cell for name, cell in cells.items() if cell}


def _too_many_rows(path: Path) -> BossDataError:
    return BossDataError(f"{path} has more than {MAX_ROWS:,} rows, which is the limit. Split it.")


def _decoded(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise BossDataError(f"{path} is larger than {MAX_BYTES // 10**9} GB, which is the limit. Split it.")
    content = path.read_bytes()
    # charset-normalizer takes short GBK files for Big5, which gives other, readable characters.
    encoding = chardet.detect(content, include_encodings=ENCODINGS, no_match_encoding=None, compat_names=False)
    with suppress(UnicodeDecodeError):
        if encoding["encoding"] and "\0" not in (text := content.decode(encoding["encoding"])):
            return text
    raise BossDataError(f"{path} is not text in UTF-8, UTF-16, GB 18030 or Big5. Save it as UTF-8.")


def _lines(text: str) -> Iterator[str]:
    return iter(io.StringIO(text, newline=None))


def _parquet_records(path: Path, wanted: Sequence[str]) -> Iterator[Record]:
    try:
        with path.open("rb") as file:
            table = pq.ParquetFile(file)
            if table.metadata.num_rows > MAX_ROWS:
                raise _too_many_rows(path)
            headings = [heading for heading in table.schema_arrow.names if _name(heading) in wanted]
            if wanted[0] not in map(_name, headings):
                raise BossDataError(f'{path} has no column "{wanted[0]}", only {first_few(table.schema_arrow.names)}.')
            columns = [column.to_pylist() for column in table.read(headings).columns]
    except (pa.ArrowException, OSError) as error:
        raise BossDataError(f"{path} cannot be read as Parquet: {error}") from None
    for number, values in enumerate(zip(*columns, strict=True), 1):
        yield f"row {number}", list(zip(headings, values, strict=True))


def _json_records(path: Path, text: str) -> Iterator[Record]:
    def parsed(source: str, first_line: int) -> Any:
        try:
            # Numbers stay as written, so that the id 1.10 is not 1.1.
            return json.loads(source, object_pairs_hook=_Object, parse_int=str, parse_float=str, strict=False)
        except json.JSONDecodeError as error:
            raise BossDataError(f"{path}, line {first_line + error.lineno - 1}, is not JSON: {error.msg}.") from None
        except RecursionError:
            raise BossDataError(f"{path}, line {first_line}, is nested too deeply to read.") from None

    if text.lstrip().startswith("["):
        values = ((f"row {number}", value) for number, value in enumerate(parsed(text, 1), 1))
    else:
        values = ((f"line {n}", parsed(line.strip(), n)) for n, line in enumerate(_lines(text), 1) if line.strip())
    for place, value in values:
        if not isinstance(value, _Object):
            raise BossDataError(f'{path}, {place}, is not a JSON object such as {{"text": "你好"}}.')
        yield place, value.pairs


class _Object(dict[str, Any]):
    """A JSON object that remembers a repeated key."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def _text_records(path: Path, text: str, wanted: Sequence[str]) -> Iterator[Record]:
    key = wanted[0]
    if header := _find_header(text, wanted):
        yield from _separated_records(path, text, *header)
    elif path.suffix.lower() in (".csv", ".tsv"):
        first = next((line.strip() for line in _lines(text) if line.strip()), "")
        raise BossDataError(
            f'{path} has no column named "{key}": it starts "{first[:60]}". Add a header row, or name a file of one '
            "sentence a line .txt."
        )
    else:
        for number, line in enumerate(_lines(text), 1):
            if "\t" in line.strip():
                raise BossDataError(f'{path}, line {number}, has columns. Add a header row that names one "{key}".')
            yield f"line {number}", [(key, line)]


def _find_header(text: str, wanted: Sequence[str]) -> tuple[int, str, list[str]] | None:
    """Return the header's line number, separator and headings. Of rival lines, the one naming most columns wins."""
    best, found = (0, 0), None
    for number, line in enumerate(islice(_lines(text), HEADER_WITHIN_LINES), 1):
        for separator in SEPARATORS:
            headings = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])
            names = set(map(_name, headings))
            if wanted[0] in names and (score := (len(names.intersection(wanted)), len(headings))) > best:
                best, found = score, (number, separator, headings)
    return found


def _separated_records(
    path: Path, text: str, header_line: int, separator: str, headings: list[str]
) -> Iterator[Record]:
    rows = _split(path, list(islice(_lines(text), header_line, None)), header_line, separator)
    rows = [(number, cells) for number, cells in rows if any(cell.strip() for cell in cells)]
    # A separator may end every row. If it ends only some, a sentence's own comma has shifted the cells.
    width = max(len(headings), min((len(cells) for _, cells in rows), default=0))
    for number, cells in rows:
        if len(cells) > width or any(cell.strip() for cell in cells[len(headings) :]):
            raise BossDataError(
                f"{path}, line {number}, has {len(cells)} cells under {len(headings)} headings. "
                f"Put double quotes around a sentence that holds {separator!r}."
            )
        if list(map(_name, cells)) != list(map(_name, headings)):  # files joined end to end repeat the header
            yield f"line {number}", list(zip(headings, cells, strict=False))


def _split(path: Path, lines: list[str], lines_above: int, separator: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[tuple[int, list[str]]] = []
    number = lines_above + 1
    while True:
        try:
            cells = next(reader)
        except StopIteration:
            return rows
        except csv.Error as error:
            if lines_above + reader.line_num > number or not str(error).endswith("expected after '\"'"):
                raise BossDataError(
                    f"{path}, line {number}, has a quote that is not closed, or a cell that is too long ({error})."
                ) from None
            cells = _cells_with_plain_quotes(lines[reader.line_num - 1], separator)
        if any("\n" in cell and separator in cell.partition("\n")[2] for cell in cells):
            raise BossDataError(f"{path}, line {number}, has a quote that runs on into the next row. Close it.")
        rows.append((number, cells))
        number = lines_above + reader.line_num + 1


def _cells_with_plain_quotes(line: str, separator: str) -> list[str]:
    """Split a typed line in which a cell starts with a quotation and goes on, or has spaces after its quotes."""
    cells = [cell.strip() for cell in line.split(separator)]
    return [cell[1:-1] if cell.count('"') == 2 and cell[0] == cell[-1] == '"' else cell for cell in cells]
