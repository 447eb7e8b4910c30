"""Kokoro and Whisper with random weights, and inputs for them, for a machine that cannot download the real ones.

They do the same arithmetic as the real models, but they make no speech and no words.
"""

from typing import Any

import numpy as np
import torch
from transformers import GenerationConfig, WhisperConfig, WhisperFeatureExtractor, WhisperForConditionalGeneration

from boss_data.speech.kokoro.utterance import Tone, Utterance

SYLLABLE_TOKENS = 5
WHISPER_SMALL = {"layers": 12, "heads": 12}
END, START, CHINESE, TRANSCRIBE, NO_TIMESTAMPS = 50257, 50258, 50260, 50359, 50363


def utterances(count: int, seed: int, syllables: range = range(8, 29)) -> list[Utterance]:
    """By default they last from 2 to 7 seconds, as the sentences of dialect-chitchat do."""
    rng, made = np.random.default_rng(seed), []
    for length in rng.choice(syllables, count):
        firsts = range(1, 1 + length * SYLLABLE_TOKENS, SYLLABLE_TOKENS)
        tones = tuple(Tone(first, first + 1, first + SYLLABLE_TOKENS, (2, 5)) for first in firsts)
        tokens = (0, *rng.integers(43, 69, length * SYLLABLE_TOKENS).tolist(), 0)
        frames = (12, *rng.choice([1, 2, 2, 2, 2], len(tokens) - 2).tolist(), 8)
        style = tuple(rng.normal(0, 0.15, 256).tolist())
        made.append(Utterance(tokens, style, tones=tones, middle_pitch=150, forced_frames=frames))
    return made


def whisper(layers: int, heads: int) -> tuple[Any, Any]:
    """Return a model that never ends a transcript before its limit, and its feature extractor."""
    width = 64 * heads
    sizes = {"layers": layers, "attention_heads": heads, "ffn_dim": 4 * width}
    halves = {f"{half}_{name}": size for half in ("encoder", "decoder") for name, size in sizes.items()}
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        model = WhisperForConditionalGeneration(WhisperConfig(d_model=width, **halves))
    model.generation_config = GenerationConfig(
        decoder_start_token_id=START,
        eos_token_id=END,
        pad_token_id=END,
        no_timestamps_token_id=NO_TIMESTAMPS,
        lang_to_id={"<|zh|>": CHINESE},
        task_to_id={"transcribe": TRANSCRIBE},
        is_multilingual=True,
        suppress_tokens=list(range(END, model.config.vocab_size)),
    )
    return model.eval().requires_grad_(False), WhisperFeatureExtractor()
