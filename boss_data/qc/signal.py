"""Checks on a clip's samples, made on the very bytes that are stored."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from boss_data.audio import codec
from boss_data.audio.level import decibels, speech_level
from boss_data.errors import ItemFault

CHECKS = ("undecodable", "empty", "not-finite", "silent", "clipped", "too-short", "too-long")
MEASUREMENTS = pa.struct(
    [(name, pa.float64()) for name in ("peak_dbfs", "speech_dbfs", "speech_seconds", "clipped_share")]
)

SILENT_DBFS = -50.0
MAX_CLIPPED_SHARE = 0.001
# Of speech without its pauses. Fast talk takes about 0.14 seconds a syllable.
MIN_SYLLABLE_SECONDS = 0.09
# Of the whole clip, which may pause after every syllable.
MAX_SYLLABLE_SECONDS, SPARE_SECONDS = 0.8, 1.5


@dataclass(frozen=True)
class Signal:
    duration: float
    peak_dbfs: float
    speech_dbfs: float
    speech_seconds: float
    clipped_share: float

    def measurements(self) -> dict[str, float]:
        return {name: round(getattr(self, name), 4) for name in MEASUREMENTS.names}


def measure(encoded: bytes) -> Signal:
    samples, sample_rate = codec.decode(encoded)
    level, seconds = speech_level(samples, sample_rate)
    peak = decibels(float(np.abs(samples).max()))
    return Signal(len(samples) / sample_rate, peak, level, seconds, _clipped_share(samples))


def check(signal: Signal, syllables: int) -> None:
    """Raise the first fault of a clip that should hold so many syllables."""
    if signal.speech_dbfs < SILENT_DBFS:
        raise ItemFault("silent", f"Its level is {signal.speech_dbfs:.0f} dBFS, below {SILENT_DBFS:.0f}.")
    if signal.clipped_share > MAX_CLIPPED_SHARE:
        raise ItemFault("clipped", f"{signal.clipped_share:.1%} of its samples lie in flattened peaks.")
    if signal.speech_seconds < syllables * MIN_SYLLABLE_SECONDS:
        raise ItemFault("too-short", f"{signal.speech_seconds:.2f} s of speech cannot hold {syllables} syllables.")
    if signal.duration > syllables * MAX_SYLLABLE_SECONDS + SPARE_SECONDS:
        raise ItemFault("too-long", f"{signal.duration:.2f} s is too long for {syllables} syllables.")


def _clipped_share(samples: np.ndarray) -> float:
    """Count neighbours that both sit at an extreme, which finds clipping even after the clip was turned down."""
    step = 1 / codec.FULL_SCALE
    extremes = (samples >= samples.max() - step, samples <= samples.min() + step)
    return sum(int((extreme[1:] & extreme[:-1]).sum()) for extreme in extremes) / len(samples)
