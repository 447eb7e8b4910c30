"""How loud a clip is, and bringing clips to one loudness."""

import math

import numpy as np

FRAME_SECONDS = 0.02
FLOOR_DBFS = -120.0
SPEECH_RANGE_DB = 35  # frames further below the loudest are pauses
TARGET_DBFS, CEILING_DBFS = -23.0, -1.0
# More gain than this would pass a failed, nearly silent clip off as speech.
MAX_GAIN_DB = 15.0
# Speech has a run of so many frames near its loud level. Around such runs, it has what stands above the room's noise.
VOICED_FRAMES, VOICED_DB, ABOVE_NOISE_DB = 4, 25, 8
GAP_FRAMES, REACH_FRAMES, MARGIN_FRAMES = 4, 12, 2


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
    """Leave out a DC offset, which has power but cannot be heard."""
    return float(samples.var(dtype=np.float64))


def with_power_of(samples: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.asarray(samples * math.sqrt(power_of(other) / (power_of(samples) or 1)), np.float32)


def speech_span(samples: np.ndarray, sample_rate: int) -> tuple[int, int]:
    """Give the samples at which speech starts and ends. Breaths and a button's clicks apart from it are no part."""
    powers, size = frame_powers(samples, sample_rate), round(FRAME_SECONDS * sample_rate)
    noise, loud = np.quantile(powers, [0.1, 0.98])
    # A clip that was cut close has no room noise, and its quietest part is still speech.
    audible = min(max(loud * 10 ** (-SPEECH_RANGE_DB / 10), noise * 10 ** (ABOVE_NOISE_DB / 10)), loud / 30)
    is_voiced = powers > max(loud * 10 ** (-VOICED_DB / 10), audible)
    ends = np.flatnonzero(np.convolve(is_voiced, np.ones(VOICED_FRAMES)) == VOICED_FRAMES)
    if not len(ends):
        return 0, len(samples)
    first, end = int(ends[0]) + 1 - VOICED_FRAMES, int(ends[-1]) + 1
    first, end = first - _reach(powers[:first][::-1] > audible), end + _reach(powers[end:] > audible)
    return max((first - MARGIN_FRAMES) * size, 0), min((end + MARGIN_FRAMES) * size, len(samples))


def _reach(is_audible: np.ndarray) -> int:
    """Count the frames outward that may hold a consonant or a fading syllable."""
    reach = 0
    for frame in np.flatnonzero(is_audible[:REACH_FRAMES]):
        reach = int(frame) + 1 if frame - reach <= GAP_FRAMES else reach
    return reach
