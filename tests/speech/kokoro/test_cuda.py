"""The network on a GPU. All but the last test use random weights, so that they run with only torch installed."""

from functools import partial

import numpy as np
import pytest
import torch
from benchmark_gpu import random_utterances
from support.spectra import decibels_apart
from torchaudio.functional import resample

from boss_data.speech.devices import choose_device
from boss_data.speech.kokoro.network import Network, Synthesiser

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")

UTTERANCES = random_utterances(6, seed=1)


def spoken(device, utterances=UTTERANCES, **options):
    sounds = dict(Synthesiser(Network.with_random_weights(), device, **options).speak(utterances))
    return [sounds[index].samples for index in range(len(utterances))]


@pytest.fixture(scope="module")
def on_the_cpu():
    return spoken("cpu")


def test_the_gpu_is_the_default():
    assert choose_device("auto") == "cuda"


@pytest.mark.parametrize("precision", ["float32", "float16"])
@pytest.mark.parametrize("batch_size", [1, 6])
def test_the_gpu_agrees_with_the_cpu(on_the_cpu, batch_size, precision):
    on_the_gpu = spoken("cuda", batch_size=batch_size, precision=precision)
    assert max(map(decibels_apart, on_the_cpu, on_the_gpu)) < 1


def test_resampling_happens_on_the_gpu(on_the_cpu):
    to_16k, places = partial(resample, orig_freq=24_000, new_freq=16_000), set()

    def watched(batch):
        places.add(batch.device.type)
        return to_16k(batch)

    on_the_gpu = spoken("cuda", batch_size=6, sample_rate=16_000, resample=watched)
    assert places == {"cuda"}
    for expected, actual in zip(on_the_cpu, on_the_gpu, strict=True):
        assert decibels_apart(to_16k(torch.from_numpy(expected)).numpy(), actual, 16_000) < 1


def test_a_batch_too_large_for_the_memory_is_halved():
    utterances = random_utterances(64, seed=2)
    expected = spoken("cuda", utterances, batch_size=64)
    synthesiser = Synthesiser(Network.with_random_weights(), "cuda", batch_size=64)
    full_budget = synthesiser.frame_budget.steps
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(1.5e9 / torch.cuda.get_device_properties(0).total_memory)
    try:
        sounds = dict(synthesiser.speak(utterances))
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert synthesiser.frame_budget.steps < full_budget / 2
    assert max(decibels_apart(expected[index], sounds[index].samples) for index in range(64)) < 1


def test_real_speech_from_the_gpu_agrees_with_the_cpu(speak_lines):
    lines = [("今日天氣好好，我哋去行山啦。", "cantonese", "f01"), ("你吃饭了吗？", "mandarin", "m01")]
    for expected, actual in zip(speak_lines(lines), speak_lines(lines, device="cuda"), strict=True):
        assert np.isfinite(actual).all()
        assert decibels_apart(expected, actual, 16_000) < 1.5  # both may be in half precision
