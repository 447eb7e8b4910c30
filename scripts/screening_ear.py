"""Whisper-small in int8, as the ear that screens voices."""

from functools import cache
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from transformers import WhisperProcessor

from boss_data.files import cache_folder
from boss_data.qc.asr.checkpoint import DEFAULT_MODEL, Checkpoint
from boss_data.qc.asr.judgement import PROMPTS
from boss_data.speech.phonology.markup import without_readings

RATE, WINDOW_SECONDS = 16_000, 30
SIMPLIFIED_PROMPT = "以下是普通话的句子。"


@cache
def converted_whisper() -> Path:
    """Convert the model on first use. Call this before starting workers."""
    folder = cache_folder() / "models" / "whisper-small-int8"
    if not (folder / "tokenizer.json").exists():
        source = str(Checkpoint.find(DEFAULT_MODEL).folder)
        ctranslate2.converters.TransformersConverter(source).convert(str(folder), quantization="int8", force=True)
        WhisperProcessor.from_pretrained(source).save_pretrained(folder)
    return folder


@cache
def _whisper() -> tuple[Any, Any]:
    folder = str(converted_whisper())
    model = ctranslate2.models.Whisper(folder, compute_type="int8", intra_threads=1)
    return model, WhisperProcessor.from_pretrained(folder, clean_up_tokenization_spaces=False)


def _features(samples: np.ndarray) -> Any:
    if len(samples) > RATE * WINDOW_SECONDS:
        raise ValueError(f"Whisper hears only {WINDOW_SECONDS} seconds")
    features = _whisper()[1].feature_extractor(samples, sampling_rate=RATE, return_tensors="np").input_features
    return ctranslate2.StorageView.from_array(features)


def _start(prompt: str | None) -> list[int]:
    tokenizer = _whisper()[1].tokenizer
    before = f"<|startofprev|> {prompt}" if prompt else ""
    return list(tokenizer.encode(f"{before}<|startoftranscript|><|zh|><|transcribe|>", add_special_tokens=False))


def doubt(clips: list[np.ndarray], texts: list[str], dialect: str) -> float:
    """Return the mean probability that Whisper withholds from each right token.

    On a few clips this is steadier than an error rate, and one window serves for them all.
    """
    model, processor = _whisper()
    joined = np.concatenate([np.pad(clip, (0, RATE // 4)) for clip in clips])
    text = without_readings("".join(texts)).translate(str.maketrans("，？！", ",?!"))
    tokens = processor.tokenizer.encode(text, add_special_tokens=False)
    start = _start(PROMPTS[dialect] if dialect == "cantonese" else SIMPLIFIED_PROMPT)
    [result] = model.align(_features(joined), start, [tokens], len(joined) // 160)
    spoken = [processor.tokenizer.decode([token]) not in ",?!。" for token in tokens]
    return 1 - float(np.mean(result.text_token_probs, where=spoken))
