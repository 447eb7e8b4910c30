"""Build the held-out sentences with the default pool of voices, and give Whisper-small's character error rate."""

import argparse
import statistics
import tempfile
from pathlib import Path

import listening

import boss_data
from boss_data.audio import codec
from boss_data.pipeline.executors import LocalWorkers, affordable_workers

HELD_OUT = Path(__file__).parent / "data" / "held_out.tsv"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=Path, default=HELD_OUT, help="tune on data/tuning.tsv, never on the default")
    parser.add_argument("--dialect", nargs="+", default=["mandarin", "cantonese"])
    parser.add_argument("--limit", type=int)
    parser.add_argument("--clips", action="store_true", help="print what was heard in each clip")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        boss_data.build(
            "dialect-chitchat", texts=options.texts, dialect=options.dialect, limit=options.limit, out=folder,
            max_rejected=0, progress=True,
        )  # fmt: skip
        rows = boss_data.sql(folder, "SELECT dialect, speaker, text, audio.bytes AS flac FROM samples").to_pylist()
    listening.converted_whisper()
    with LocalWorkers(affordable_workers()) as workers:
        clips = (codec.decode(row["flac"])[0] for row in rows)
        for row, heard in zip(
            rows, workers.map(listening.transcribe, clips, (r["dialect"] for r in rows)), strict=True
        ):
            row["error"] = listening.character_error_rate(row["text"], heard)
            if options.clips:
                print(f"{row['error']:.2f} {row['speaker']} {row['text']} {heard}")
    print("| Dialect | Clips | Voices | Mean CER | Standard error |")
    for dialect in options.dialect:
        errors = [row["error"] for row in rows if row["dialect"] == dialect]
        voices = {row["speaker"] for row in rows if row["dialect"] == dialect}
        spread = statistics.stdev(errors) / len(errors) ** 0.5
        print(f"| {dialect} | {len(errors)} | {len(voices)} | {statistics.mean(errors):.3f} | {spread:.3f} |")


if __name__ == "__main__":
    main()
