"""Lhotse's cuts, recordings and supervisions."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

import soundfile

from boss_data.audio import codec
from boss_data.handoff.export.destination import ABSOLUTE_PATHS, Destination, Part, as_wav, only_single_turns
from boss_data.handoff.recordings import speaker_of
from boss_data.interrupts import deferring_interrupts
from boss_data.manifests.rows import Row

unsuited = only_single_turns
OWN_FIELDS = ("id", "audio", "duration", "text", "language", "speaker", "segments", "qc")


def write(parts: Iterable[Part], destination: Destination) -> list[str]:
    for part in parts:
        with (
            destination.lines(f"{part.name}/cuts.jsonl.gz") as add_cut,
            destination.lines(f"{part.name}/recordings.jsonl.gz") as add_recording,
            destination.lines(f"{part.name}/supervisions.jsonl.gz") as add_supervision,
        ):
            for row in part.rows:
                # Decoders disagree about an MP3's length.
                wav = None if codec.suffix_of(row["audio"]["bytes"]) == "flac" else as_wav(row["audio"])
                with deferring_interrupts():
                    info = soundfile.info(io.BytesIO(wav or row["audio"]["bytes"]))
                path = destination.audio(part, row["audio"], wav)
                recording = {
                    "id": row["id"],
                    "sources": [{"type": "file", "channels": [0], "source": str(destination.final / path)}],
                    "sampling_rate": info.samplerate,
                    "num_samples": info.frames,
                    "duration": row["duration"],
                    "channel_ids": [0],
                }
                add_recording(recording)
                for supervision in (supervisions := list(_supervisions(row))):
                    add_supervision(supervision)
                cut = {"id": row["id"], "start": 0, "duration": row["duration"], "channel": 0, "type": "MonoCut"}
                others = {name: value for name, value in row.items() if name not in OWN_FIELDS and value is not None}
                add_cut(cut | {"recording": recording, "supervisions": supervisions, "custom": {"columns": others}})
    return [ABSOLUTE_PATHS]


def _supervisions(row: Row) -> Iterator[dict[str, Any]]:
    whole = {"start": 0, "end": row["duration"], "text": row["text"], "speaker": row["speaker"]}
    for number, one in enumerate(row.get("segments", [whole])):
        yield {
            "id": row["id"] if one is whole else f"{row['id']}-{number:04}",
            "recording_id": row["id"],
            "start": one["start"],
            "duration": row["duration"] if one is whole else round(one["end"] - one["start"], 6),
            "channel": 0,
            "text": one["text"],
            "language": row["language"],
            "speaker": speaker_of(row, one["speaker"]),
            "gender": row.get("gender") or row.get("speaker_sex"),
        }
