"""Read a model's output: our JSONL, TELEVAL's predictions and results, or RTTM."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from boss_data.errors import BossDataError
from boss_data.files import files_under, is_unicode
from boss_data.sources.diarisation.listing import File
from boss_data.sources.diarisation.records import Turn
from boss_data.sources.diarisation.rttm import is_rttm, read_rttm
from boss_data.sources.separated import column_name
from boss_data.sources.tables import decoded_text

TEXT, DIALECT, JUDGEMENTS = "prediction", "predicted_dialect", "scores"
REPLY = "reply"  # to the question, where a prediction is something else
LISTENED = "score of the reply's audio"  # from 0 to 1, by TELEVAL's classifiers
TOP_JUDGEMENT = 5


@dataclass
class Predictions:
    fields: dict[str, dict[str, Any]] = field(default_factory=dict)  # by id. None is a value in dispute.
    turns: dict[str, list[Turn]] = field(default_factory=dict)
    repeated: dict[str, None] = field(default_factory=dict)

    def __contains__(self, id: str) -> bool:
        return id in self.fields or id in self.turns

    @property
    def ids(self) -> list[str]:
        return [*self.fields, *self.turns]


def read_predictions(paths: Sequence[Path]) -> Predictions:
    found = Predictions()
    for path in dict.fromkeys(file.resolve() for given in paths for file in _files(given)):
        if is_rttm(file := File(PurePosixPath(path.name), path)):
            _add_turns(found, file)
        else:
            _add_records(found, path)
    if found.turns and found.fields:
        raise BossDataError("The predictions are partly RTTM and partly JSONL. Score one kind at a time.")
    if not found.ids:
        raise BossDataError(f"{', '.join(map(str, paths))} holds no predictions.")
    return found


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise BossDataError(f"There is no {path}.")
    return [one for one in files_under(path) if one.suffix.lower() in (".jsonl", ".rttm")] if path.is_dir() else [path]


def _add_turns(found: Predictions, file: File) -> None:
    read = read_rttm(file)
    for fault in read.faults.values():
        raise BossDataError(fault.reason)
    for id, turns in read.entries.items():
        if id in found.turns:
            found.repeated[id] = None
        found.turns[id] = turns if set(found.turns.get(id, turns)) == set(turns) else []


def _add_records(found: Predictions, path: Path) -> None:
    in_this_file = set[str]()
    for place, record in _records(path):
        if record.get("nround", last := record.get("rounds")) != last and last:
            continue  # an earlier turn of a dialogue
        id, is_televals = record.get("id", record.get("key")), "id" not in record
        if not isinstance(id, str | int) or not is_unicode(str(id)):
            raise BossDataError(f'{place} has no "id".')
        known, own = found.fields.setdefault(id := str(id).strip(), {}), _fields(record, place, is_televals)
        # Each run of one of TELEVAL's judges is a file that has every reply again.
        is_another_run = is_televals and id not in in_this_file
        in_this_file.add(id)
        for name, value in own.items():
            if name not in known:
                known[name] = value
            elif is_another_run and name == JUDGEMENTS:
                known[name] = known[name] and [*known[name], *value]
            elif not is_another_run or known[name] != value:
                found.repeated[id] = None
                known[name] = value if known[name] == value else None
        if known.get(TEXT, "") is None and JUDGEMENTS in known:
            known[JUDGEMENTS] = None  # they are of different replies


def _records(path: Path) -> Iterator[tuple[str, Mapping[str, Any]]]:
    text = decoded_text(path) if path.stat().st_size else ""
    is_array = text.lstrip().startswith("[")
    for number, line in enumerate([text] if is_array else text.replace("\r", "\n" * ("\n" not in text)).split("\n"), 1):
        if not (line := line.strip().lstrip("\ufeff")):
            continue
        try:
            parsed = json.loads(line)
        except (ValueError, RecursionError):
            place = f"{path}," if is_array else f"{path}, line {number},"
            raise BossDataError(
                f'{place} is not JSON. Write a line such as {{"id": "…", "prediction": "…"}} for each row.'
            ) from None
        for index, record in enumerate(parsed, 1) if is_array else [(number, parsed)]:
            place = f"{path}, {'item' if is_array else 'line'} {index},"
            if not isinstance(record, dict):
                raise BossDataError(f"{place} is not a JSON object.")
            yield place, {column_name(key): value for key, value in record.items()}


def _fields(record: Mapping[str, Any], place: str, is_televals: bool) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    text = record.get(TEXT, record.get("pred"))
    for name, value in (
        (TEXT, text),
        (REPLY, text if is_televals else record.get(REPLY)),
        (DIALECT, record.get(DIALECT)),
    ):
        if isinstance(value, list | dict):
            raise BossDataError(f'{place} has a "{name}" that is not text.')
        if value is not None and value == value:  # pandas writes NaN for a blank
            fields[name] = str(value).encode(errors="replace").decode()
    judged = record.get(JUDGEMENTS)
    # TELEVAL's language models give a reason. Its matcher does not, and its classifiers do not give the reply either.
    if is_televals and judged is None and "reason" in record:
        judged = record.get("score")
    elif is_televals and not {"pred", TEXT} & record.keys() and record.get("score") is not None:
        fields[LISTENED] = _number(record["score"], 1, place)
    if judged not in (None, []):
        fields[JUDGEMENTS] = [
            _number(one, TOP_JUDGEMENT, place) for one in (judged if isinstance(judged, list) else [judged])
        ]
    return fields


def _number(value: Any, highest: int, place: str) -> float:
    try:
        if not isinstance(value, bool) and 0 <= float(value) <= highest:
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise BossDataError(f"{place} has the score {str(value)[:20]}, which is not from 0 to {highest}.")
