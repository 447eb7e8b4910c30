"""Time `build loasr` as a whole process: beside other programs, on a rerun, at ten times the size, and planning.

REAL is a folder with real MP3s anywhere under it. Each PEER is a script that takes SOURCE OUT WORKERS.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import corpus_maker

import boss_data
from boss_data.audio import codec
from boss_data.audio.resampling import resampled

PLANNED_ROWS = 1_200_000


def timed(*words: object, environment: dict[str, str] | None = None) -> tuple[float, float]:
    """Give the seconds, and the megabytes of the largest process."""
    os.sync()  # so that one run does not pay for another's writes
    started = time.perf_counter()
    command = [sys.executable, *map(str, words)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=environment)
    messages = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(messages.decode())
    return time.perf_counter() - started, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1_024) / 1e6


def build(source: Path, out: Path, workers: int, *options: str) -> tuple[float, float]:
    return timed("-m", "boss_data", "build", "loasr", "--source", source, "--out", out, "--workers", workers, *options)


def transcode(path: Path) -> None:
    codec.encode(resampled(*codec.decode(path.read_bytes()), 16_000), 16_000)


def codec_floor(source: Path, workers: int) -> tuple[float, float]:
    started = time.perf_counter()
    with ProcessPoolExecutor(workers) as pool:
        list(pool.map(transcode, (source / "clips").iterdir(), chunksize=50))
    return time.perf_counter() - started, 0


def made(folder: Path, clips: int, real: list[Path]) -> Path:
    # In a process of its own, for a child's peak memory starts at its parent's.
    with ProcessPoolExecutor(1) as apart:
        print(f"{clips:,} clips, {apart.submit(corpus_maker.make_locale, folder, clips, real).result():.1f} hours")
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("real", type=Path, metavar="REAL")
    parser.add_argument("peers", type=Path, nargs="*", metavar="PEER")
    parser.add_argument("--clips", type=int, default=4_000)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    options, runs = parser.parse_args(), defaultdict(list)
    real, workers = sorted(options.real.rglob("common_voice_*.mp3")), options.workers
    with TemporaryDirectory() as scratch:
        source, out = made(Path(scratch, "small", "ca"), options.clips, real), Path(scratch, "out")
        for _ in range(options.rounds):
            runs["boss-data"].append(build(source, out, workers))
            runs["boss-data, unchanged rerun"].append(build(source, out, workers))
            rows = boss_data.verify(out).manifest.rows
            shutil.rmtree(out)
            runs["boss-data, `--audio original`"].append(build(source, out, workers, "--audio", "original"))
            shutil.rmtree(out)
            for peer in options.peers:
                runs[peer.name].append(timed(peer, source, out, workers))
                shutil.rmtree(out)
            runs["Decoding, resampling and encoding alone"].append(codec_floor(source, workers))
        print(f"boss-data wrote {rows:,} rows")
        large = made(Path(scratch, "large", "ca"), 10 * options.clips, real)
        runs["boss-data, ten times the clips"].append(build(large, out, workers))
        runs["The same, unchanged rerun"].append(build(large, out, workers))
        corpus_maker.write_tables(Path(scratch, "tables"), [4_400] * PLANNED_ROWS)
        runs[f"`--dry-run` of {PLANNED_ROWS:,} rows"].append(build(Path(scratch, "tables"), out, workers, "--dry-run"))
    print("| | Seconds, median | Range | MB, largest process |")
    for name, own in runs.items():
        seconds, megabytes = zip(*own, strict=True)
        print(f"| {name} | {median(seconds):.1f} | {min(seconds):.1f} to {max(seconds):.1f} | {max(megabytes):.0f} |")


if __name__ == "__main__":
    main()
