"""Plant excerpts of train recordings in test recordings, and count how many `build diarisation` finds.

Each FOLDER has real audio anywhere under it. Its files are joined into recordings of about 40 seconds.
"""

import argparse
import io
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

import boss_data
from boss_data.audio.reading import SUFFIXES, read_audio
from boss_data.audio.resampling import resampled
from boss_data.files import files_under

RATE, RECORDING_SECONDS = 16_000, 40


def through(container: str, subtype: str | None, rate: int = RATE, **options: float) -> Callable:
    def copy(samples: np.ndarray) -> np.ndarray:
        encoded = io.BytesIO()
        soundfile.write(encoded, resampled(samples, RATE, rate), rate, subtype, format=container, **options)
        return resampled(*soundfile.read(io.BytesIO(encoded.getvalue()), dtype="float32"), RATE)

    return copy


COPIES = {
    "unchanged": lambda samples: samples,
    "12 dB quieter": lambda samples: samples / 4,
    "MP3": through("MP3", None, compression_level=0.8),
    "Opus": through("OGG", "OPUS"),
    "telephone": through("WAV", "ULAW", 8_000),
}


def joined_recordings(folders: Sequence[Path]) -> list[np.ndarray]:
    """No two of them share a file."""
    recordings, waiting = [], []
    for path in (path for folder in folders for path in files_under(folder) if path.suffix in SUFFIXES):
        waiting.append(resampled(*read_audio(path, 600), RATE).clip(-1, 1))
        if sum(map(len, waiting)) >= RECORDING_SECONDS * RATE:
            recordings.append(np.concatenate(waiting))
            waiting = []
    return recordings


def write_recording(path: Path, samples: np.ndarray) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path.with_suffix(".wav"), samples, RATE)
    path.with_suffix(".rttm").write_text(f"SPEAKER {path.name} 1 0 {len(samples) // RATE} <NA> <NA> A <NA> <NA>\n")


def with_excerpt(source: np.ndarray, host: np.ndarray, copy: Callable, rng: Random) -> np.ndarray:
    """Put 10 to 15 seconds of one recording into another, at any sample of both."""
    length = round(rng.uniform(10, 15) * RATE)
    start, place = rng.randrange(len(source) - length), rng.randrange(len(host))
    return np.concatenate([host[:place], copy(source[start : start + length]), host[place:]])


def leaked_rows(recordings: dict[str, np.ndarray]) -> list[str]:
    with TemporaryDirectory() as folder:
        for name, samples in recordings.items():
            write_recording(Path(folder, "source", name), samples)
        result = boss_data.build("diarisation", source=Path(folder, "source"), out=Path(folder, "set"), workers=1)
    return [f"{rejection.id}: {rejection.reason}" for rejection in result.rejections if rejection.check == "leak"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    parser.add_argument("--plants", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    recordings, rng = joined_recordings(options.folders), Random(options.seed)
    planted, found = Counter[str](), Counter[str]()
    for number in range(options.plants):
        kind = list(COPIES)[number % len(COPIES)]
        source, host = rng.sample(recordings, 2)
        planted[kind] += 1
        found[kind] += bool(leaked_rows({"train/a": source, "test/b": with_excerpt(source, host, COPIES[kind], rng)}))
    for kind, count in planted.items():
        print(f"{kind}: {found[kind]} of {count} found")
    clean = {f"{('train', 'test')[number % 2]}/r{number}": samples for number, samples in enumerate(recordings)}
    minutes = sum(map(len, recordings)) / RATE / 60
    print(f"Rows rejected in {minutes:.0f} minutes with nothing planted:", leaked_rows(clean) or "none")


if __name__ == "__main__":
    main()
