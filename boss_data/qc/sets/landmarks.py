"""Short hashes at the loud moments of a recording. An excerpt keeps many of them, wherever it was cut."""

import math

import numpy as np

from boss_data.qc.sets.fingerprint import FRAME, RATE, SILENT_POWER

SHORTEST_STRETCH_SECONDS = 10
# With less overlap between frames, the powers would depend on where an excerpt was cut.
LANDMARK_HOP = FRAME // 4
FRAME_SECONDS = LANDMARK_HOP / RATE
LANDMARK = np.dtype([("hash", "<u4"), ("frame", "<u4")])

# A landmark is the loudest frame within this many on each side, which gives about three in a second of speech.
PEAK_FRAMES = 8
# Its hash compares the spectra around it, at these distances in frames, each smoothed by a Gaussian of this width.
MOMENTS = np.array([-24, -8, 8, 24])
SMOOTHING_FRAMES = 4
# Nine groups of the fingerprint's 17 bands give 24 bits.
BAND_GROUPS = np.arange(0, 17, 2)


def landmarks_of(powers: np.ndarray) -> bytes:
    """Take a clip's band powers at LANDMARK_HOP, and return an array of LANDMARK."""
    reach = int(MOMENTS[-1]) + 3 * SMOOTHING_FRAMES
    if len(powers) <= 2 * reach:
        return b""
    smoothing = _gaussian(np.arange(-3 * SMOOTHING_FRAMES, 3 * SMOOTHING_FRAMES + 1))
    loudness = np.convolve(powers @ np.ones(powers.shape[1], np.float32), smoothing, "same")
    middle = loudness[reach:-reach]
    is_peak = middle > SILENT_POWER
    for shift in (*range(-PEAK_FRAMES, 0), *range(1, PEAK_FRAMES + 1)):
        is_peak &= middle > loudness[reach + shift : shift - reach]
    frames = np.flatnonzero(is_peak) + reach

    # A parabola through three frames places the peak between them.
    before, peak, after = (loudness[frames + shift] for shift in (-1, 0, 1))
    fractions = (after - before) / (2 * ((peak - before) + (peak - after)))
    around = np.arange(-reach, reach + 1)
    weights = _gaussian(around - MOMENTS[:, None] - fractions[:, None, None])
    grid = np.add.reduceat(weights @ powers[frames[:, None] + around], BAND_GROUPS, axis=2)
    levels = np.log(grid + 1e-4 * peak[:, None, None])  # the floor hides what a codec does to silence
    rises = np.diff(np.diff(levels, axis=1), axis=2) > 0
    bits = rises.reshape(len(frames), math.prod(rises.shape[1:]))
    landmarks = np.empty(len(frames), LANDMARK)
    landmarks["hash"] = bits @ (1 << np.arange(bits.shape[1]))
    landmarks["frame"] = frames
    return landmarks.tobytes()


def _gaussian(frames: np.ndarray) -> np.ndarray:
    height = 1 / (SMOOTHING_FRAMES * math.sqrt(2 * math.pi))
    return np.asarray(height * np.exp(-0.5 * np.square(frames.astype(np.float32) / SMOOTHING_FRAMES)))
