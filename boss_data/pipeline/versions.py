"""The versions that decide a dataset's bytes."""

import platform
from functools import cache
from importlib import metadata

import soundfile

from boss_data.version import __version__

# The libraries that have a say in a shard's bytes.
LIBRARIES = (
    "av", "cn2an", "jieba", "numpy", "opencc", "pyarrow", "pydub", "pypinyin", "soundfile",
    "soxr", "tojyutping", "torch", "torchaudio", "transformers", "zhruby",
)  # fmt: skip


@cache
def versions() -> dict[str, str]:
    return {
        "boss-data": __version__,
        "python": platform.python_version(),
        "libsndfile": soundfile.__libsndfile_version__,
        **{library: metadata.version(library) for library in LIBRARIES},
    }
