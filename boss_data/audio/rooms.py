"""Reverberation that leaves every time in a clip where it was."""

import numpy as np

from boss_data.audio.level import with_power_of

DIRECT_SHARE = 0.5  # of a response's peak: the first sample above it is the direct sound
LEAD_SECONDS = 0.001
# A made room's tail has as much energy as its direct sound at this RT60, and more in step with it.
BALANCED_SECONDS = 0.5


def made_room(rt60: float, rate: int, rng: np.random.Generator) -> np.ndarray:
    """The direct sound, and noise that falls by 60 dB in so many seconds."""
    times = np.arange(1, round(1.2 * rt60 * rate)) / rate
    tail = rng.standard_normal(len(times)) * 10 ** (-3 * times / rt60)
    return np.asarray(np.r_[1, tail * np.sqrt(rt60 / BALANCED_SECONDS / np.square(tail).sum())], np.float32)


def reverberated(samples: np.ndarray, response: np.ndarray, rate: int) -> np.ndarray:
    """Keep the length and power. audiomentations would delay the speech by the silence before the direct sound."""
    from scipy.signal import oaconvolve

    direct = _direct_sound(response)
    lead = min(direct, round(LEAD_SECONDS * rate))
    return with_power_of(oaconvolve(samples, response[direct - lead :])[lead : lead + len(samples)], samples)


def rt60_of(response: np.ndarray, rate: int) -> float | None:
    """Extend the slope of the tail's remaining energy between 5 and 25 dB down."""
    tail = response[_direct_sound(response) + round(LEAD_SECONDS * rate) :].astype(np.float64)
    remaining = np.square(tail[::-1]).cumsum()[::-1]
    span = np.flatnonzero((remaining < remaining[:1].sum() * 10**-0.5) & (remaining > remaining[:1].sum() * 10**-2.5))
    if len(span) < 2 or remaining[span[0]] == remaining[span[-1]]:
        return None
    return round(float(-60 / np.polyfit(span / rate, 10 * np.log10(remaining[span]), 1)[0]), 3)


def _direct_sound(response: np.ndarray) -> int:
    return int(np.argmax(np.abs(response) >= DIRECT_SHARE * np.abs(response).max()))
