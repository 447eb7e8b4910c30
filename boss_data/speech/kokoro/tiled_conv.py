"""Kokoro's wide convolutions, computed in the frequency domain on x86 CPUs."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from boss_data.speech.kokoro.layers import Conv
from boss_data.speech.packing import PackedGroups, can_pack

TILE_STEPS = 32
BINS = TILE_STEPS // 2
NARROWEST_TILED = 7  # for a narrower filter, the transforms cost more than they save
CHUNK_CHANNELS = 8_192  # tiles times channels that are worked on at once, so that they stay in the CPU's cache


class TiledConv(nn.Module):
    """A convolution by overlap-save, which needs about a third of the multiplications.

    Each tile of 32 steps is taken to 16 complex frequency bins, mixed across channels bin by bin, and taken back. The
    transforms are matrix products, because torch's FFT has no bfloat16 and is slow on such short tiles.
    """

    def __init__(self, conv: Conv) -> None:
        super().__init__()
        self.width, self.dilation = conv.kernel_size[1], conv.dilation[1]
        self.hop = TILE_STEPS - self.width + 1
        self.chunk_tiles = CHUNK_CHANNELS // conv.in_channels
        assert conv.bias is not None
        self.bias = conv.bias
        precision = conv.weight.dtype

        # With frequencies halfway between the usual ones, no bin is purely real, so all are treated alike.
        angles = torch.outer(torch.arange(BINS) + 0.5, torch.arange(TILE_STEPS)) * (2 * math.pi / TILE_STEPS)
        cosines, sines = angles.cos(), angles.sin()
        self.transform = torch.cat([cosines, sines]).to(precision).repeat(self.chunk_tiles, 1, 1)

        # The mix gives the four real products of a complex one, and the inverse transform adds them up.
        # That needs half as many weights as a mix that does the adding.
        taps = conv.weight.detach()[:, :, 0].float()
        filters = torch.einsum("bpt,oit->bpoi", torch.stack([cosines, sines], dim=1)[..., : self.width], taps)
        self.mix = PackedGroups(filters.to(precision).flatten(1, 2), rows=2 * self.chunk_tiles)
        products = torch.stack([torch.stack([cosines, -sines], dim=1), torch.stack([sines, cosines], dim=1)])
        self.inverse = (products.flatten(0, 2).T[: self.hop] / BINS).to(precision).repeat(self.chunk_tiles, 1, 1)

    def forward(self, x: Tensor) -> Tensor:
        batch, steps, channels = x.shape
        count = math.ceil(steps / (self.hop * self.dilation))
        edge = self.dilation * (self.width // 2)
        padded = functional.pad(x, (0, 0, edge, count * self.hop * self.dilation - steps + edge))
        # A dilated convolution is a plain one on each of the interleaved sequences.
        sequences = padded.view(batch, -1, self.dilation, channels)
        tiles = sequences.unfold(1, TILE_STEPS, self.hop).transpose(3, 4).reshape(-1, TILE_STEPS, channels)
        output = x.new_empty(len(tiles), self.hop, channels)
        for chunk, result in zip(tiles.split(self.chunk_tiles), output.split(self.chunk_tiles), strict=True):
            torch.add(self._convolve(chunk), self.bias, out=result)
        interleaved = output.view(batch, count, self.dilation, self.hop, channels).transpose(2, 3)
        return interleaved.flatten(1, 3)[:, :steps]

    def _convolve(self, tiles: Tensor) -> Tensor:
        missing = self.chunk_tiles - len(tiles)
        spectra = torch.bmm(self.transform, functional.pad(tiles, (0, 0, 0, 0, 0, missing)) if missing else tiles)
        mixed = self.mix(spectra.view(2 * self.chunk_tiles, -1)).view(self.chunk_tiles, 4 * BINS, -1)
        return torch.bmm(self.inverse, mixed)[: len(tiles)]


def tile_wide_convolutions(network: nn.Module) -> None:
    for name, child in network.named_children():
        if not isinstance(child, Conv):
            tile_wide_convolutions(child)
            continue
        is_wide = child.kernel_size[1] >= NARROWEST_TILED
        if is_wide and child.in_channels == child.out_channels and can_pack(child.weight):
            setattr(network, name, TiledConv(child))
