"""How alike voices are to Resemblyzer's speaker encoder."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any
from unittest import mock

import numpy as np
import resemblyzer
import torch


@cache
def _encoder() -> Any:
    # Its checkpoint predates the format that torch loads by default. It ships with its code, and is trusted as much.
    with mock.patch("torch.load", partial(torch.load, weights_only=False)):
        return resemblyzer.VoiceEncoder("cpu", verbose=False)


def embed(clips: Sequence[np.ndarray]) -> np.ndarray:
    """Give a unit vector for each 16 kHz clip."""
    return np.stack([_encoder().embed_utterance(resemblyzer.preprocess_wav(clip)) for clip in clips])


def likeness(embeddings: np.ndarray) -> np.ndarray:
    """From (voices, sentences, size), give the mean cosine between two voices' clips of different sentences.

    The diagonal is the same measure within one voice.
    """
    cosines = np.einsum("asd,btd->abst", embeddings, embeddings)
    return np.asarray(cosines[:, :, ~np.eye(embeddings.shape[1], dtype=bool)].mean(axis=2))
