"""How loud a clip is, and bringing clips to one loudness."""

import math

import numpy as np

FRAME_SECONDS = 0.02
FLOOR_DBFS = -120.0
SPEECH_RANGE_DB = 35  # frames further below the loudest are pauses
TARGET_DBFS, CEILING_DBFS = -23.0, -1.0
# More gain than this would pass a failed, nearly silent clip off as speech.
MAX_GAIN_DB = 15.0


def decibels(amplitude: float) -> float:
    return 20 * math.log10(amplitude) if amplitude > 10 ** (FLOOR_DBFS / 20) else FLOOR_DBFS


def frame_powers(samples: np.ndarray, sample_rate: int) -> np.ndarray:
    size = round(FRAME_SECONDS * sample_rate)
    frames = np.pad(samples.astype(np.float64), (0, -len(samples) % size), "edge").reshape(-1, size)
    return np.asarray(frames.var(axis=1))


def speech_level(samples: np.ndarray, sample_rate: int) -> tuple[float, float]:
    """Return the level of a clip without its pauses, in dBFS, and how many seconds that leaves."""
    size, powers = round(FRAME_SECONDS * sample_rate), frame_powers(samples, sample_rate)
    speech = powers[powers > powers.max(initial=0) * 10 ** (-SPEECH_RANGE_DB / 10)]
    return decibels(math.sqrt(speech.mean()) if len(speech) else 0), len(speech) * size / sample_rate


def levelled(samples: np.ndarray, sample_rate: int) -> np.ndarray:
    headroom = CEILING_DBFS - decibels(float(np.abs(samples).max(initial=0)))
    gain = min(TARGET_DBFS - speech_level(samples, sample_rate)[0], headroom, MAX_GAIN_DB)
    return np.asarray(samples * 10 ** (gain / 20), np.float32)
