"""Time `build conversations` beside Lhotse's conversational simulator, as whole processes that write FLAC.

Both get the same utterances, each in its own format, and make conversations of three speakers with two workers.
"""

import argparse
import shutil
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

SPEAKERS, WORKERS = 3, 2


def with_lhotse(export: str, out: str, count: str) -> None:
    from lhotse import CutSet
    from lhotse.workflows import ConversationalMeetingSimulator

    cuts = CutSet.from_file(next(Path(export).glob("*train/cuts.jsonl.gz"))).to_eager()
    meetings = ConversationalMeetingSimulator().simulate(
        cuts, num_meetings=int(count), num_speakers_per_meeting=SPEAKERS, max_utterances_per_speaker=3
    )
    meetings.save_audios(out, format="flac", num_jobs=WORKERS, progress_bar=False).to_file(Path(out, "cuts.jsonl.gz"))


def main() -> None:
    import soundfile
    from benchmark_corpus import made, timed

    import boss_data

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("real", type=Path, metavar="REAL", help="a folder with real Common Voice MP3s under it")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=5)
    options, runs = parser.parse_args(), defaultdict(list)
    with TemporaryDirectory() as scratch:
        source = made(Path(scratch, "ca"), 4_000, sorted(options.real.rglob("common_voice_*.mp3")))
        base, export, out = (Path(scratch, name) for name in ("base", "export", "out"))
        timed("-m", "boss_data", "build", "loasr", "--source", source, "--out", base)
        timed("-m", "boss_data", "export", base, "--to", "lhotse", "--out", export)
        for _ in range(options.rounds):
            theirs = timed(__file__, "lhotse", export, out, options.count)
            seconds = sum(soundfile.info(path).duration for path in out.rglob("*.flac"))
            runs["Lhotse"].append((*theirs, seconds / 3600))
            shutil.rmtree(out)
            words = ["--from", base, "--out", out, "--count", options.count, "--speakers", SPEAKERS]
            words += ["--workers", WORKERS, "--duration", round(seconds / options.count, 1)]
            ours = timed("-m", "boss_data", "build", "conversations", *words)
            runs["boss-data"].append((*ours, sum(one.seconds for one in boss_data.verify(out).manifest.counts) / 3600))
            shutil.rmtree(out)
    print("| | Seconds, median | Range | Hours written | MB, largest process |")
    for name, own in runs.items():
        times, megabytes, hours = zip(*own, strict=True)
        spread = f"{min(times):.1f} to {max(times):.1f}"
        print(f"| {name} | {median(times):.1f} | {spread} | {median(hours):.2f} | {max(megabytes):.0f} |")


if __name__ == "__main__":
    with_lhotse(*sys.argv[2:]) if sys.argv[1:2] == ["lhotse"] else main()
