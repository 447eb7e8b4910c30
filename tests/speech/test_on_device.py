"""A GPU against the CPU, with random weights. scripts/check_gpu.py runs this file, and may name another device.

It must need only torch, torchaudio, transformers and numpy, and no fixture from conftest.py.
"""

import copy
import os

import numpy as np
import pytest
import random_models
import torch
from support.spectra import decibels_apart

from boss_data.qc.asr import decoding
from boss_data.qc.asr.short_window import encode
from boss_data.speech.devices import choose_device, fastest_precision
from boss_data.speech.kokoro.network import Network, Synthesiser
from boss_data.speech.kokoro.vocoder import BINS

DEVICE = os.environ.get("BOSS_DATA_TEST_DEVICE") or ("cuda" if torch.cuda.is_available() else "")
IS_TINY = "BOSS_DATA_TEST_TINY" in os.environ

pytestmark = pytest.mark.skipif(not DEVICE, reason="needs a CUDA GPU")
needs_cuda = pytest.mark.skipif(not DEVICE.startswith("cuda"), reason="needs a CUDA GPU")
in_both_precisions = pytest.mark.parametrize("precision", sorted({"float32", fastest_precision(DEVICE)}))

UTTERANCES = random_models.utterances(2, 1, range(1, 4)) if IS_TINY else random_models.utterances(6, 1)
CLIPS = [np.random.default_rng(size).standard_normal(size, np.float32) / 10 for size in (9_000, 70_000, 31_000)]


@pytest.fixture(scope="module")
def network():
    """It ignores the excitation's phases. With random weights, their last bits alone would change the sound by 1 dB."""
    network = Network.with_random_weights().requires_grad_(False)
    for conv in network.vocoder.body.noise_convs:
        conv.weight[:, BINS:] = 0
    return network


def synthesiser(network, device, **options):
    return Synthesiser(copy.deepcopy(network), device, sample_rate=16_000, **options)


def spoken(speaker, utterances=UTTERANCES):
    sounds = dict(speaker.speak(utterances))
    return [sounds[index].samples for index in range(len(utterances))]


def furthest_apart(expected, actual):
    return np.max([decibels_apart(*pair, 16_000) for pair in zip(expected, actual, strict=True)])


@pytest.fixture(scope="module")
def spoken_on_the_cpu(network):
    return spoken(synthesiser(network, "cpu"))


@pytest.fixture(scope="module")
def whisper():
    return random_models.whisper(**({"layers": 1, "heads": 1} if IS_TINY else random_models.WHISPER_SMALL))


@needs_cuda
def test_the_gpu_is_the_default():
    assert choose_device("auto") == "cuda"


@in_both_precisions
@pytest.mark.parametrize("batch_size", [6] if IS_TINY else [1, 6])
def test_speech_agrees_with_the_cpus(network, spoken_on_the_cpu, batch_size, precision):
    speaker = synthesiser(network, DEVICE, batch_size=batch_size, precision=precision)
    assert furthest_apart(spoken_on_the_cpu, spoken(speaker)) < 1


@needs_cuda
def test_the_vocoder_queues_its_work_without_waiting_for_the_gpu(network):
    speaker = synthesiser(network, DEVICE, batch_size=6, precision="float16")
    spoken(speaker)
    speaker.network.vocoder.register_forward_pre_hook(lambda *_: torch.cuda.set_sync_debug_mode("error"))
    speaker.resample.register_forward_hook(lambda *_: torch.cuda.set_sync_debug_mode("default"))
    try:
        assert len(spoken(speaker)) == len(UTTERANCES)
    finally:
        torch.cuda.set_sync_debug_mode("default")


@needs_cuda
def test_a_batch_too_large_for_the_memory_is_halved(network):
    utterances = random_models.utterances(64, seed=2)
    speaker = synthesiser(network, DEVICE, batch_size=64)
    expected, full_budget = spoken(speaker, utterances), speaker.frame_budget.steps
    torch.cuda.empty_cache()
    share = 1.5e9 / torch.cuda.get_device_properties(speaker.device).total_memory
    torch.cuda.set_per_process_memory_fraction(share, speaker.device.index)
    try:
        actual = spoken(speaker, utterances)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0, speaker.device.index)
    assert speaker.frame_budget.steps < full_budget / 2
    assert furthest_apart(expected, actual) < 1


@in_both_precisions
@torch.inference_mode()
def test_whispers_encoding_of_a_batch_agrees_with_the_cpus_of_each_clip(whisper, precision):
    model, extractor = whisper
    batch = encode(copy.deepcopy(model).to(DEVICE, getattr(torch, precision)), extractor, CLIPS)
    for row, clip in enumerate(CLIPS):
        alone = encode(model, extractor, [clip])
        expected = alone.states[0, alone.bias.flatten().isfinite()]
        actual = batch.states[row, batch.bias[row].flatten().isfinite()].float().cpu()
        assert (actual - expected).norm() < 0.03 * expected.norm()


@pytest.mark.parametrize("transcribe", [decoding.in_short_window, decoding.in_full_window])
def test_whispers_tokens_agree_with_the_cpus(whisper, transcribe):
    model, extractor = whisper
    limits = [3, 8, 5]
    expected = [transcribe(model, extractor, [clip], [], "zh", [8])[0] for clip in CLIPS]
    actual = transcribe(copy.deepcopy(model).to(DEVICE), extractor, CLIPS, [], "zh", limits)
    assert [len(tokens) for tokens in actual] == limits
    # Random weights leave near ties, and one tie changes all that follows it.
    assert sum(tokens == whole[: len(tokens)] for tokens, whole in zip(actual, expected, strict=True)) >= 2
