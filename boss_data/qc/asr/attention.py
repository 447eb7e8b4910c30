"""Whisper's attention for a CPU, where torch's fused kernel takes twice as long in bfloat16 as plain products do."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.masking_utils import eager_mask

BLOCKWISE = "blockwise"
# More than the decoder's 448 positions, so only the encoder is split, whose mask is the same for every query.
BLOCK_QUERIES = 500


def _blockwise(
    module: nn.Module, queries: Tensor, keys: Tensor, values: Tensor, attention_mask: Tensor | None, **_: Any
) -> tuple[Tensor, None]:
    """Whisper scales the queries itself. The scores of a full window at once would take 150 MB."""
    outputs = []
    for block in queries.split(BLOCK_QUERIES, dim=2):
        scores = block @ keys.transpose(2, 3)
        if attention_mask is not None:
            scores += attention_mask
        outputs.append((scores.softmax(3) @ values).transpose(1, 2))
    return torch.cat(outputs, dim=1), None


AttentionInterface.register(BLOCKWISE, _blockwise)
AttentionMaskInterface.register(BLOCKWISE, eager_mask)
