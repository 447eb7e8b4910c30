"""Compare clips by their spectra: the vocoder's phase is a running sum, so samples drift apart harmlessly."""

import numpy as np
import torch
from torchaudio.transforms import MelSpectrogram


def log_mel(samples, sample_rate):
    power = MelSpectrogram(sample_rate, n_fft=1024, hop_length=256, n_mels=80)(torch.from_numpy(np.array(samples)))
    return 10 * np.log10(power.numpy() + 1e-8)


def decibels_apart(expected, actual, sample_rate=24_000):
    """The mean log-mel difference over frames within 40 dB of the loudest."""
    assert len(actual) == len(expected)
    first, second = log_mel(expected, sample_rate), log_mel(actual, sample_rate)
    speech = first.max(axis=0) > first.max() - 40
    return float(np.abs(first - second)[:, speech].mean())
