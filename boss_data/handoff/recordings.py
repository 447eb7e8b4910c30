"""Put the rows of a diarisation set back together into recordings."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from boss_data.files import file_safe
from boss_data.manifests.rows import Row
from boss_data.sources.diarisation.records import SECOND, Span, Turn, joined
from boss_data.sources.tables import MISSING

ROUNDING = SECOND // 4_000  # a row's duration is in whole samples
BLANK_TO_PANDAS = MISSING | {"-nan", "#na"}  # which reads RTTM and UEM for pyannote


@dataclass
class Reassembled:
    turns: list[Turn] = field(default_factory=list)
    _spans: list[Span] = field(default_factory=list)
    _open: dict[str, int] = field(default_factory=dict)  # the place of each speaker's last turn

    def add(self, row: Row) -> None:
        offset = round(row["offset"] * SECOND)
        self._spans.append((offset, offset + round(row["duration"] * SECOND)))
        for turn in turns_of(row):
            start, end, speaker = offset + turn.start, offset + turn.end, turn.speaker
            last = self._open.get(speaker)
            # A turn that a cut parted is one again, or a collar would forgive errors around the cut.
            if last is not None and self.turns[last].end == start == offset:
                self.turns[last] = self.turns[last]._replace(end=end)
            else:
                self._open[speaker] = len(self.turns)
                self.turns.append(Turn(start, end, speaker))

    @property
    def regions(self) -> list[Span]:
        return joined(self._spans, across=ROUNDING)


def name_of(row: Row) -> str:
    """Give a row's recording as its id has it: unique in the dataset, and safe as a file name."""
    return re.sub(r"-[0-9]{4,}$", "", row["id"])


def uri_of(name: str) -> str:
    """Give the name that a recording has in a pyannote export."""
    return f"{name}.recording" if name.lower() in BLANK_TO_PANDAS else file_safe(name)


def by_recording(rows: Iterable[Row]) -> Iterator[tuple[str, Iterator[Row]]]:
    return groupby(rows, name_of)


def rttm_lines(name: str, turns: Iterable[Turn]) -> Iterator[str]:
    for turn in turns:
        speaker = file_safe(turn.speaker) if re.search(r"\s", turn.speaker) else turn.speaker
        if speaker.lower() in BLANK_TO_PANDAS:
            speaker += "_"
        times = f"{turn.start / SECOND:.6f} {(turn.end - turn.start) / SECOND:.6f}"
        yield f"SPEAKER {name} 1 {times} <NA> <NA> {speaker} <NA> <NA>"


def turns_of(row: Row) -> list[Turn]:
    return [Turn(round(one["start"] * SECOND), round(one["end"] * SECOND), one["speaker"]) for one in row["segments"]]


def speaker_of(row: Row, speaker: str) -> str:
    """An id that is local to a recording gets that recording's name."""
    return f"{name_of(row)}-{speaker}" if row.get("speaker_scope") == "recording" else speaker
