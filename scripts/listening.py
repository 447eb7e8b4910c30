"""Whisper-small in int8, as the ear of the measuring scripts."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
import pypinyin
from huggingface_hub import snapshot_download
from rapidfuzz.distance import Levenshtein
from transformers import WhisperProcessor

from boss_data.files import cache_folder
from boss_data.speech.phonology.characters import simplified
from boss_data.speech.phonology.markup import without_readings

MODEL, REVISION = "openai/whisper-small", "973afd24965f72e36ca33b3055d56a652f456b4d"
RATE, WINDOW_SECONDS = 16_000, 30
CANTONESE_PROMPT = "以下係廣東話嘅句子。"
SIMPLIFIED_PROMPT = "以下是普通话的句子。"


@cache
def converted_whisper() -> Path:
    """Convert the model on first use. Call this before starting workers."""
    folder = cache_folder() / "models" / "whisper-small-int8"
    if not (folder / "tokenizer.json").exists():
        source = snapshot_download(MODEL, revision=REVISION, allow_patterns=["*.json", "*.txt", "*.safetensors"])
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


def transcribe(samples: np.ndarray, dialect: str) -> str:
    """Decode one clip greedily."""
    model, processor = _whisper()
    start = _start(CANTONESE_PROMPT if dialect == "cantonese" else None)
    start.append(processor.tokenizer.convert_tokens_to_ids("<|notimestamps|>"))
    [result] = model.generate(_features(samples), [start], beam_size=1, max_length=160)
    return str(processor.tokenizer.decode(result.sequences_ids[0], skip_special_tokens=True))


def doubt(clips: list[np.ndarray], texts: list[str], dialect: str) -> float:
    """Return the mean probability that Whisper withholds from each right token.

    On a few clips this is steadier than an error rate, and one window serves for them all.
    """
    model, processor = _whisper()
    joined = np.concatenate([np.pad(clip, (0, RATE // 4)) for clip in clips])
    text = without_readings("".join(texts)).translate(str.maketrans("，？！", ",?!"))
    tokens = processor.tokenizer.encode(text, add_special_tokens=False)
    start = _start(CANTONESE_PROMPT if dialect == "cantonese" else SIMPLIFIED_PROMPT)
    [result] = model.align(_features(joined), start, [tokens], len(joined) // 160)
    spoken = [processor.tokenizer.decode([token]) not in ",?!。" for token in tokens]
    return 1 - float(np.mean(result.text_token_probs, where=spoken))


def character_error_rate(text: str, heard: str) -> float:
    """Compare in simplified characters without punctuation, capped at 1."""
    return min(1.0, Levenshtein.distance(_folded(text), _folded(heard)) / len(_folded(text)))


def homophone_share(text: str, heard: str) -> float:
    """Give the part of the error rate that is characters swapped for ones sharing a Mandarin reading, tone and all."""
    reference, hypothesis = _folded(text), _folded(heard)
    swaps = (edit for edit in Levenshtein.editops(reference, hypothesis) if edit.tag == "replace")
    pairs = (pypinyin.pinyin([reference[swap.src_pos], hypothesis[swap.dest_pos]], heteronym=True) for swap in swaps)
    return sum(bool(set(said) & set(written)) for said, written in pairs) / len(reference)


def _folded(text: str) -> str:
    return re.sub(r"[\W_]", "", simplified(without_readings(text)))
