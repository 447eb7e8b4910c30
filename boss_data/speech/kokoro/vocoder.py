"""The second half of Kokoro: from frames of sound features, pitch and energy to samples."""

import math
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from boss_data.speech.kokoro.layers import Conv, Padding, StyleBlock, StyleNorm, Upsample, working_precision

SAMPLE_RATE = 24_000
FRAME_SAMPLES = 600
PITCH_SAMPLES = FRAME_SAMPLES // 2
WINDOW, HOP, BINS = 20, 5, 11
BLOCK_VALUES = 65_536

# The phase of an empty bin is rounding noise, as is the sign of ±π in the two real bins, yet the network listens to
# both. Fixing them at ONNX Runtime's usual values makes every device and batch sound alike.
EMPTY_BIN_PHASES = (3.142, 0.0, 2.49, -2.125, 0.793, -2.129, 0.173, 2.927, -1.345, 2.736, -1.547)


class SnakeBlock(nn.Module):
    """Three dilated residual steps with the periodic activation x + sin²(αx) / α."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.adain1, self.adain2 = (nn.ModuleList(StyleNorm(channels) for _ in range(3)) for _ in range(2))
        self.alpha1, self.alpha2 = (nn.ParameterList(torch.ones(channels) for _ in range(3)) for _ in range(2))
        self.convs1 = nn.ModuleList(Conv(channels, channels, width, dilation=dilation) for dilation in (1, 3, 5))
        self.convs2 = nn.ModuleList(Conv(channels, channels, width) for _ in range(3))

    def forward(self, x: Tensor, style: Tensor, padding: Padding) -> Tensor:
        for step in range(3):
            y = self.convs1[step](_snake(x, self.adain1[step], self.alpha1[step], style, padding))
            y = self.convs2[step](_snake(y, self.adain2[step], self.alpha2[step], style, padding))
            x = y.add_(x)
        return x


def _snake(x: Tensor, norm: Any, alpha: Tensor, style: Tensor, padding: Padding) -> Tensor:
    """Normalise and activate in one pass."""
    alpha, precision = alpha.float(), working_precision(x)
    scale, shift = ((term * alpha).to(precision) for term in norm.affine(x, style, padding))
    inverse = (1 / alpha).to(precision)
    result = torch.empty_like(x)
    for block in _blocks_of(x):
        angle = torch.addcmul(shift, x[:, block], scale)
        sine = torch.from_numpy(np.sin(angle.numpy())) if angle.is_cpu else angle.sin()  # NumPy's takes half the time
        torch.mul(angle.addcmul_(sine, sine), inverse, out=result[:, block])
    return padding.clear_(result)


def _blocks_of(x: Tensor) -> list[slice]:
    """Cut time so that a CPU does several steps on a block while it is in the cache. A GPU takes it whole."""
    steps = max(BLOCK_VALUES // (x.shape[0] * x.shape[2]), 1) if x.is_cpu else x.shape[1]
    return [slice(start, start + steps) for start in range(0, x.shape[1], steps)]


class Excitation(nn.Module):
    """The magnitude and phase spectrum of nine harmonics that follow the pitch curve."""

    def __init__(self) -> None:
        super().__init__()
        self.mix = nn.Linear(9, 1)

    def forward(self, pitch: Tensor, padding: Padding) -> Tensor:
        device = pitch.device
        turns = (pitch.unsqueeze(1) * torch.arange(1, 10, device=device).view(1, 9, 1) / SAMPLE_RATE) % 1
        # The phase stands still over padding, as it does past the end of a lone clip.
        padding.clear_(turns.transpose(1, 2))
        phase = turns.cumsum(2) * 2 * math.pi * PITCH_SAMPLES
        phase = functional.interpolate(phase, scale_factor=PITCH_SAMPLES, mode="linear").transpose(1, 2)
        voiced = (pitch > 10).repeat_interleave(PITCH_SAMPLES, dim=1).unsqueeze(2)
        wave = self.mix(phase.sin() * 0.1 * voiced).tanh().squeeze(2)

        # Mirror each clip at its own two ends.
        last = padding.counts.view(-1, 1) * PITCH_SAMPLES - 1
        positions = torch.arange(-WINDOW // 2, wave.shape[1] + WINDOW // 2, device=device).abs()
        wave = wave.gather(1, (last - (last - positions).abs()).clamp(min=0))
        basis, empty_phases = _constants(device)
        spectrum = wave.unfold(1, WINDOW, HOP) @ basis.T
        real, imaginary = spectrum.chunk(2, dim=2)
        magnitude, angle = torch.hypot(real, imaginary), torch.atan2(imaginary, real)
        angle[..., 0], angle[..., -1] = angle[..., 0].abs(), -angle[..., -1].abs()
        angle = torch.where(magnitude < 1e-6, empty_phases, angle)
        return torch.cat([magnitude, angle], dim=2)


@cache
def _constants(device: torch.device) -> tuple[Tensor, Tensor]:
    """Kept there, for a copy to a GPU would wait for all that is queued."""
    return _fourier_basis(device), torch.tensor(EMPTY_BIN_PHASES, device=device)


def _fourier_basis(device: torch.device) -> Tensor:
    """Windowed cosines, then negated sines, shaped (2 × bins, window)."""
    with torch.device("cpu"):  # arithmetic on the meta device would import torch's compiler, and Triton with it
        angles = torch.outer(torch.arange(BINS), torch.arange(WINDOW)).double() * (2 * math.pi / WINDOW)
        basis = torch.cat([angles.cos(), -angles.sin()]) * torch.hann_window(WINDOW, dtype=torch.float64)
    return basis.float().to(device)


class Body(nn.Module):
    """Nearly all of the arithmetic, and the only part that may run in half precision."""

    def __init__(self) -> None:
        super().__init__()
        self.pitch_conv, self.energy_conv = (Conv(1, 1, 3, stride=2) for _ in range(2))
        self.sound_conv = Conv(512, 64, 1)
        self.encode = StyleBlock(514, 1024)
        self.decode = nn.ModuleList([*(StyleBlock(1090, 1024) for _ in range(3)), StyleBlock(1090, 512, doubles=True)])
        self.ups = nn.ModuleList([Upsample(512, 256, 20, 10), Upsample(256, 128, 12, 6)])
        self.noise_convs = nn.ModuleList([Conv(2 * BINS, 256, 12, stride=6), Conv(2 * BINS, 128, 1)])
        self.noise_res = nn.ModuleList([SnakeBlock(256, 7), SnakeBlock(128, 11)])
        self.resblocks = nn.ModuleList(SnakeBlock(size, width) for size in (256, 128) for width in (3, 7, 11))
        self.conv_post = Conv(128, 2 * BINS, 7)
        self.precision = torch.float32

    def run_in(self, precision: torch.dtype) -> None:
        """All but the last layer, whose logarithms and phases would be heard if they were rounded."""
        self.precision = precision
        for layer in self.children():
            if layer is not self.conv_post:
                layer.to(precision)

    def forward(
        self, sounds: Tensor, pitch: Tensor, energy: Tensor, excitation: Tensor, style: Tensor, frames: Padding
    ) -> Tensor:
        curves = [self.pitch_conv(pitch.unsqueeze(2)), self.energy_conv(energy.unsqueeze(2))]
        x = self.encode(torch.cat([sounds, *curves], dim=2), style, frames)
        reminders = [self.sound_conv(sounds), *curves]
        for block in self.decode:
            x = block(torch.cat([x, *reminders], dim=2), style, frames)

        paddings = frames.stretched(2), frames.stretched(20), frames.stretched(120, extra=1)
        paddings[2].clear_(excitation)
        for stage, padding in enumerate(paddings[1:]):
            x = self.ups[stage](paddings[stage].clear_(functional.leaky_relu_(x, 0.1)))
            if stage == 1:
                x = torch.cat([x[:, 1:2], x], dim=1)
            x += self.noise_res[stage](self.noise_convs[stage](excitation), style, padding)
            first, second, third = (self.resblocks[3 * stage + index](x, style, padding) for index in range(3))
            x = first.add_(second).add_(third).div_(3)
        output: Tensor = self.conv_post(paddings[2].clear_(functional.leaky_relu_(x, 0.01)).float())
        return output


class Vocoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.excitation = Excitation()
        self.body = Body()
        self.inverse_basis = nn.Parameter(_fourier_basis(torch.device("cpu")) / (2 * WINDOW))

    def forward(self, sounds: Tensor, pitch: Tensor, energy: Tensor, style: Tensor, frames: Padding) -> Tensor:
        """Return samples, shaped (batch, frames × FRAME_SAMPLES), with zeros for padding."""
        excitation = self.excitation(pitch, frames.stretched(2))
        inputs = (x.to(self.body.precision) for x in (sounds, pitch, energy, excitation, style))
        log_magnitude, angle = self.body(*inputs, frames).chunk(2, dim=2)
        magnitude, phase = log_magnitude.exp(), angle.sin()
        spectrum = torch.cat([magnitude * phase.cos(), magnitude * phase.sin()], dim=2)
        windows = frames.stretched(120, extra=1).clear_(spectrum) @ self.inverse_basis

        # Overlap and add: a window spans four hops, and half a window is dropped from each end.
        hops = functional.pad(windows, (0, 0, 1, 1)).unflatten(2, (WINDOW // HOP, HOP))
        count = windows.shape[1] - 1
        wave = torch.stack([hops[:, 3 - part : 3 - part + count, part] for part in range(4)]).sum(0) * 4
        return frames.stretched(FRAME_SAMPLES).clear_(wave.reshape(len(wave), -1, 1)).squeeze(2)
