"""Faults are planted in the real speech of the first build."""

import numpy as np
import pytest

import boss_data
from boss_data.audio import codec
from boss_data.errors import ItemFault
from boss_data.qc import signal


@pytest.fixture(scope="module")
def clips(sample):
    rows = boss_data.sql(sample[0], "SELECT audio.bytes AS flac, pronunciation FROM samples").to_pylist()
    return [(codec.decode(row["flac"])[0], len(row["pronunciation"].split())) for row in rows]


def verdict(flac, syllables):
    try:
        signal.check(signal.measure(*codec.decode(flac)), syllables)
    except ItemFault as fault:
        return fault.check
    return None


@pytest.mark.parametrize(
    ("damage", "check"),
    [
        (lambda x: x, None),
        (lambda x: x / 8, None),
        (lambda x: x / np.abs(x).max(), None),
        (lambda x: x * 0, "silent"),
        (lambda x: x / 100, "silent"),
        (lambda x: x * 0 + 0.3, "silent"),
        (lambda x: x * 10, "clipped"),
        (lambda x: np.clip(x * 10, -1, 1) / 4, "clipped"),
        (lambda x: x[: len(x) // 4], "too-short"),
        (lambda x: np.where(np.arange(len(x)) < len(x) // 4, x, 0), "too-short"),
        (lambda x: np.tile(x, 6), "too-long"),
    ],
)
def test_each_fault_is_named(clips, damage, check):
    assert {verdict(codec.encode(damage(samples), 16_000), count) for samples, count in clips} == {check}


@pytest.mark.parametrize("damage", [lambda flac: b"", lambda flac: flac[40:], lambda flac: flac[: len(flac) // 2]])
def test_broken_bytes_are_undecodable(clips, damage):
    samples, count = clips[0]
    assert verdict(damage(codec.encode(samples, 16_000)), count) == "undecodable"
