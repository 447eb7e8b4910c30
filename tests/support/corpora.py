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
    if not (CORPORA / name).is_dir():
        missing(f"needs ../shared/corpora/{name}")
    return CORPORA / name


def mono(path):
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return samples.mean(axis=1), rate
