"""How loud a clip is, and bringing clips to one loudness."""

import math

import numpy as np

FRAME_SECONDS = 0.02
FLOOR_DBFS = -120.0
SPEECH_RANGE_DB = 35  # frames further below the loudest are pauses
TARGET_DBFS, CEILING_DBFS = -23.0, -1.0
# More gain than this would pass a failed, nearly silent clip off as speech.
MAX_GAIN_DB = 15.0
ABOVE_NOISE_DB, APART_FRAMES, CLICK_FRAMES, MARGIN_FRAMES = 8, 15, 4, 3


def decibels(amplitude: float) -> float:
    return 20 * math.log10(amplitude) if amplitude > 10 ** (FLOOR_DBFS / 20) else FLOOR_DBFS


def frame_powers(samples: np.ndarray, sample_rate: int) -> np.ndarray:
    size = round(FRAME_SECONDS * sample_rate)
    frames = np.empty((-(-len(samples) // size), size))
    frames.ravel()[: len(samples)], frames.ravel()[len(samples) :] = samples, samples[-1:]
    # The variance, in a third of np.var's time.
    return np.asarray(np.maximum(np.vecdot(frames, frames) / size - (frames @ np.ones(size) / size) ** 2, 0))


def speech_level(samples: np.ndarray, sample_rate: int) -> tuple[float, float]:
    """Return the level of a clip without its pauses, in dBFS, and how many seconds that leaves."""
    return level_of_frames(frame_powers(samples, sample_rate), sample_rate)


def level_of_frames(powers: np.ndarray, sample_rate: int) -> tuple[float, float]:
    speech = powers[powers > powers.max(initial=0) * 10 ** (-SPEECH_RANGE_DB / 10)]
    seconds = len(speech) * round(FRAME_SECONDS * sample_rate) / sample_rate
    return decibels(math.sqrt(speech.mean()) if len(speech) else 0), seconds


def levelled(samples: np.ndarray, sample_rate: int) -> np.ndarray:
    headroom = CEILING_DBFS - decibels(float(np.abs(samples).max(initial=0)))
    gain = min(TARGET_DBFS - speech_level(samples, sample_rate)[0], headroom, MAX_GAIN_DB)
    return np.asarray(samples * 10 ** (gain / 20), np.float32)


def power_of(samples: np.ndarray) -> float:
    return float(np.square(samples).mean(dtype=np.float64))


def with_power_of(samples: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.asarray(samples * math.sqrt(power_of(other) / (power_of(samples) or 1)), np.float32)


def speech_span(samples: np.ndarray, sample_rate: int) -> tuple[int, int]:
    """Give the samples at which speech starts and ends. A button's click well apart from it is no part."""
    powers = frame_powers(samples, sample_rate)
    noise, loud = np.quantile(powers, [0.1, 0.98])
    # A clip that was cut close has no room noise, and its quietest part is still speech.
    threshold = min(max(loud * 10 ** (-SPEECH_RANGE_DB / 10), noise * 10 ** (ABOVE_NOISE_DB / 10)), loud / 30)
    if not len(frames := np.flatnonzero(powers > threshold)):
        return 0, len(samples)
    sounds = np.split(frames, np.flatnonzero(np.diff(frames) > APART_FRAMES) + 1)
    is_speech = [len(one) > CLICK_FRAMES and powers[one].max() > loud / 100 for one in sounds]
    kept = [one for one, speaks in zip(sounds, is_speech, strict=True) if speaks] or sounds
    size = round(FRAME_SECONDS * sample_rate)
    first, last = int(kept[0][0]) - MARGIN_FRAMES, int(kept[-1][-1]) + 1 + MARGIN_FRAMES
    return max(first * size, 0), min(last * size, len(samples))
