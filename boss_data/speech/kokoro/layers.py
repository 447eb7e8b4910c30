"""Layers over padded batches, shaped (batch, time, channels), in which padding changes nothing."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import rnn

STYLE_SIZE = 128


@dataclass(frozen=True)
class Padding:
    """Which time steps of a batch are real."""

    lengths: list[int]
    steps: int  # of the batch, with its padding
    counts: Tensor  # the lengths on the device, shaped (batch, 1, 1)
    padded: Tensor | None  # true on padding, shaped (batch, steps, 1); None if there is none

    @classmethod
    def of(cls, lengths: list[int], steps: int, device: torch.device) -> "Padding":
        return cls._counted(lengths, steps, torch.tensor(lengths, device=device).view(-1, 1, 1))

    def stretched(self, factor: int, extra: int = 0) -> "Padding":
        """Worked out on the device, for a copy to a GPU would wait for all that is queued there."""
        lengths = [length * factor + extra for length in self.lengths]
        return Padding._counted(lengths, self.steps * factor + extra, self.counts * factor + extra)

    @classmethod
    def _counted(cls, lengths: list[int], steps: int, counts: Tensor) -> "Padding":
        if min(lengths) == steps:
            return cls(lengths, steps, counts, None)
        return cls(lengths, steps, counts, torch.arange(steps, device=counts.device).view(1, -1, 1) >= counts)

    def clear_(self, x: Tensor) -> Tensor:
        """Zero the padding in place, so that a convolution sees the edge that a lone clip has."""
        return x if self.padded is None else x.masked_fill_(self.padded, 0)


def _as_image(x: Tensor) -> Tensor:
    # Seen this way, (batch, time, channels) is the channels-last layout that oneDNN and cuDNN are fastest in.
    return x.unsqueeze(1).permute(0, 3, 1, 2)


def _as_sequence(x: Tensor) -> Tensor:
    return x.permute(0, 2, 3, 1).squeeze(1)


class Conv(nn.Conv2d):
    """A convolution over time that keeps the length, or divides it by the stride."""

    def __init__(
        self, inputs: int, outputs: int, width: int, *, dilation: int = 1, stride: int = 1, bias: bool = True
    ) -> None:
        padding = (dilation * (width - 1) + 2 - stride) // 2
        super().__init__(inputs, outputs, (1, width), (1, stride), (0, padding), (1, dilation), bias=bias)

    def forward(self, input: Tensor) -> Tensor:
        return _as_sequence(super().forward(_as_image(input)))


class Upsample(nn.ConvTranspose2d):
    """A transposed convolution that multiplies the length by the stride."""

    def __init__(self, inputs: int, outputs: int, width: int, stride: int, groups: int = 1) -> None:
        half, odd = divmod(width - stride, 2)
        super().__init__(inputs, outputs, (1, width), (1, stride), (0, half + odd), (0, odd), groups)

    def forward(self, input: Tensor, output_size: list[int] | None = None) -> Tensor:
        return _as_sequence(super().forward(_as_image(input)))


class Recurrent(nn.LSTM):
    """A two-way LSTM whose backward pass starts at each clip's own end."""

    def __init__(self, inputs: int) -> None:
        super().__init__(inputs, 256, batch_first=True, bidirectional=True)

    def over(self, x: Tensor, padding: Padding) -> Tensor:
        if padding.padded is None:
            output: Tensor = self(x)[0]
            return output
        packed = rnn.pack_padded_sequence(x, padding.lengths, batch_first=True, enforce_sorted=False)
        return rnn.pad_packed_sequence(self(packed)[0], batch_first=True, total_length=padding.steps)[0]


class StyleNorm(nn.Module):
    """Normalise each channel over a clip's own frames, then scale and shift it by the style."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.fc = nn.Linear(STYLE_SIZE, 2 * channels)

    def forward(self, x: Tensor, style: Tensor, padding: Padding) -> Tensor:
        scale, shift = self.affine(x, style, padding)
        return torch.addcmul(shift, x, scale).to(x.dtype)

    def affine(self, x: Tensor, style: Tensor, padding: Padding) -> tuple[Tensor, Tensor]:
        """Give the one scale and shift that do it all. They are float32, for squares overflow half precision."""
        mean, variance = _mean_and_variance(x, padding)
        gain, shift = self.fc(style).float().unsqueeze(1).chunk(2, dim=2)
        scale = (1 + gain) * torch.rsqrt(variance + 1e-5)
        return scale, shift - mean * scale


def _mean_and_variance(x: Tensor, padding: Padding) -> tuple[Tensor, Tensor]:
    """Measure each channel of each clip in float32, without making a float32 copy on a GPU."""
    if x.is_cpu and len(x) == 1 and padding.padded is None and not x.requires_grad:
        # Batch norm's kernel takes a fifth of the time. Given float32 running statistics, it answers in float32.
        mean, variance = torch.batch_norm_update_stats(x[0], torch.zeros(x.shape[2]), torch.zeros(x.shape[2]), 0.0)
        return mean, variance
    # About each channel's first value, so that a large mean does not swamp a small variance.
    origin = x[:, :1].to(working_precision(x))
    deviations = padding.clear_(x - origin)
    mean = deviations.sum(1, keepdim=True, dtype=torch.float32) / padding.counts
    norm = torch.linalg.vector_norm(deviations, dim=1, keepdim=True, dtype=torch.float32)
    return origin + mean, (norm.square() / padding.counts - mean.square()).clamp(min=0)


def working_precision(x: Tensor) -> torch.dtype:
    """float16 is exact enough for a few steps in a row, and halves what a GPU must move. bfloat16 is not."""
    return torch.float32 if x.dtype == torch.bfloat16 else x.dtype


class StyleBlock(nn.Module):
    """A residual block at the frame rate, which may double that rate."""

    def __init__(self, inputs: int, outputs: int, *, doubles: bool = False) -> None:
        super().__init__()
        self.norm1, self.norm2 = StyleNorm(inputs), StyleNorm(outputs)
        self.conv1, self.conv2 = Conv(inputs, outputs, 3), Conv(outputs, outputs, 3)
        self.conv1x1 = Conv(inputs, outputs, 1, bias=False) if inputs != outputs else nn.Identity()
        self.pool = Upsample(inputs, inputs, 3, 2, groups=inputs) if doubles else None

    def forward(self, x: Tensor, style: Tensor, padding: Padding) -> Tensor:
        y = padding.clear_(functional.leaky_relu_(self.norm1(x, style, padding), 0.2))
        shortcut: Tensor = self.conv1x1(x)
        if self.pool is not None:
            padding = padding.stretched(2)
            y, shortcut = padding.clear_(self.pool(y)), shortcut.repeat_interleave(2, dim=1)
        y = padding.clear_(functional.leaky_relu_(self.norm2(self.conv1(y), style, padding), 0.2))
        residual: Tensor = self.conv2(y)
        return (shortcut + residual) * math.sqrt(0.5)
