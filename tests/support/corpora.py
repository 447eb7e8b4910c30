"""Real public recordings, which lie beside the checkout and are not part of it."""

import os
from pathlib import Path

import pytest
import soundfile

CORPORA = Path(__file__).parents[3] / "shared" / "corpora"


def missing(reason):
    """Skip for want of something that CI must have."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def corpus(name):
    """Give a folder of recordings. The test skips in a clone that has none beside it."""
    if log := os.environ.get("BOSS_DATA_TESTS_THAT_NEED_CORPORA"):  # .ci/run runs them again without the recordings
        with Path(log).open("a", encoding="utf-8") as file:
            print(os.environ["PYTEST_CURRENT_TEST"].rpartition(" (")[0], file=file)
    reason = f"needs ../shared/corpora/{name}"
    if not CORPORA.is_dir():
        pytest.skip(reason)
    if not (CORPORA / name).is_dir():
        missing(reason)
    return CORPORA / name


def mono(path):
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return samples.mean(axis=1), rate
