"""Track pitch with YIN (de Cheveigné and Kawahara, 2002)."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from boss_data.audio.resampling import resampled

RATE = 8_000
BAND_RATE = 3_600  # higher harmonics make dips too narrow to find between two samples
LOWEST_HERTZ, HIGHEST_HERTZ = 55, 600
WINDOW = 200  # 25 ms: long enough for a low voice, and short enough for a steep tone
# A dip this near the deepest, at a shorter period, is the pitch. The deepest may be an octave too low.
NEAR_DEEPEST = 0.1
MOST_APERIODIC = 0.45


def pitch_at(samples: np.ndarray, sample_rate: int, seconds: np.ndarray) -> np.ndarray:
    """Return the pitch in hertz at each time, or NaN where there is no voice."""
    shortest, longest = RATE // HIGHEST_HERTZ, RATE // LOWEST_HERTZ
    size = WINDOW + longest + 1
    padded = np.pad(resampled(resampled(samples, sample_rate, BAND_RATE), BAND_RATE, RATE).astype(np.float64), size)
    starts = np.round(seconds * RATE).astype(int) + size - (WINDOW + longest // 3) // 2
    frames = sliding_window_view(padded, size)[np.clip(starts, 0, len(padded) - size)]

    shifted = sliding_window_view(frames, WINDOW, axis=1)
    energies = np.einsum("flw,flw->fl", shifted, shifted)
    differences = energies[:, :1] + energies - 2 * np.einsum("flw,fw->fl", shifted, frames[:, :WINDOW])
    lags = np.arange(longest + 2)
    aperiodicity = (differences * lags + 1e-9) / (differences.cumsum(axis=1) + 1e-9)

    before, middle, after = (aperiodicity[:, shortest + shift : longest + 1 + shift] for shift in (-1, 0, 1))
    dips = (middle <= before) & (middle < after) & (middle < middle.min(axis=1, keepdims=True) + NEAR_DEEPEST)
    chosen = np.arange(len(frames)), dips.argmax(axis=1)
    bend = np.maximum(before[chosen] - 2 * middle[chosen] + after[chosen], 1e-9)
    periods = shortest + chosen[1] + np.clip((before[chosen] - after[chosen]) / (2 * bend), -1, 1)
    return np.where(dips.any(axis=1) & (middle[chosen] < MOST_APERIODIC), RATE / periods, np.nan)
