"""What other sets are derived from."""

import shutil

import soundfile
from filelock import FileLock
from support.common_voice import line, write_locale
from support.corpora import corpus

import boss_data

SPLITS = {"train": range(60), "test": range(60, 100)}


def real_clips(shared):
    """Real Common Voice clips under ten made-up speaker ids. The last of train is also in test."""
    with FileLock(shared / "clips.lock"):
        if not (folder := shared / "clips").exists():
            tables = {
                split: [line(number, client_id=f"{max(number // 10, 6 * (number > 57))}") for number in numbers]
                for split, numbers in SPLITS.items()
            }
            source = write_locale(shared / "ta", tables)
            for number, clip in enumerate(sorted(corpus("cv-tw-full").rglob("*.mp3"))[:100]):
                shutil.copy(clip, source / "clips" / f"common_voice_ta_{number}.mp3")
            boss_data.build("loasr", source=source, out=folder, workers=1)
    return folder


def write_sounds(folder, sounds):
    folder.mkdir()
    for name, samples in sounds.items():
        soundfile.write(folder / name, samples, 16_000)
    return folder
