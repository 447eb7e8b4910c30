"""How much of a set with several speakers a row is speech, overlap and silence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from boss_data.errors import first_few
from boss_data.manifests.quality import Finding, Talk
from boss_data.manifests.rows import Row, Rows
from boss_data.manifests.summary import counted
from boss_data.manifests.targets import Segment

COLUMNS = ("recording_id", "segments", "speaker_scope")
DEAD_DBFS, LEAST_SPEECH_SECONDS = -80, 0.5


def speakers_of(row: Row) -> set[tuple[str, ...]]:
    """An id that is local to a recording counts only there."""
    within = (row["split"], row["recording_id"]) if row["speaker_scope"] == "recording" else ()
    return {(*within, segment["speaker"]) for segment in row["segments"]}


def survey(rows: Rows) -> tuple[list[Talk], list[Finding]]:
    totals: dict[tuple[str, str], Talk] = {}
    speakers = defaultdict[tuple[str, str], set[tuple[str, ...]]](set)
    recordings, dead = defaultdict(set), defaultdict(list)
    for row in rows.scan(["id", "duration", "qc.peak_dbfs", "partial_text", *COLUMNS]):
        place = row["config"], row["split"]
        talk = totals.get(place) or totals.setdefault(place, Talk(config=row["config"], split=row["split"]))
        parts = list(stretches(row["segments"]))
        speech = sum(seconds for seconds, voices in parts if voices)
        talk.seconds = round(talk.seconds + row["duration"], 6)
        talk.speech_seconds = round(talk.speech_seconds + speech, 6)
        talk.overlap_seconds = round(talk.overlap_seconds + sum(seconds for seconds, voices in parts if voices > 1), 6)
        talk.partial_rows += row["partial_text"]
        speakers[place] |= speakers_of(row)
        recordings[place].add(row["recording_id"])
        talk.speakers, talk.recordings = len(speakers[place]), len(recordings[place])
        if speech >= LEAST_SPEECH_SECONDS and row["qc"]["peak_dbfs"] < DEAD_DBFS:
            dead[row["config"]].append(row["id"])
    findings = [
        Finding(
            check="turns without sound",
            config=config,
            message=f"Kept {counted(len(ids), 'row')} with turns and silent audio: {first_few(ids)}.",
        )
        for config, ids in dead.items()
    ]
    return list(totals.values()), findings


def stretches(segments: Sequence[Segment]) -> Iterator[tuple[float, int]]:
    """Yield each stretch's length, and how many speak in it."""
    edges, voices = sorted(edge for one in segments for edge in ((one["start"], 1), (one["end"], -1))), 0
    for (start, change), (end, _) in pairwise(edges):
        voices += change
        yield end - start, voices
