"""Change a clip's sample rate."""

import numpy as np
import soxr


def resampled(samples: np.ndarray, sample_rate: int, wanted_rate: int) -> np.ndarray:
    return samples if sample_rate == wanted_rate else np.asarray(soxr.resample(samples, sample_rate, wanted_rate))
