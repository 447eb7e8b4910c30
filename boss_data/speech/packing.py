"""Layers whose weights are laid out once for oneDNN, which makes them faster on x86 CPUs.

A plain layer lays its weights out again on every call, or uses MKL, which is slow on AMD's CPUs. A packed network
cannot be moved, saved or trained.
"""

import torch
from torch import Tensor, nn

# oneDNN chooses a layout for a number of rows. This one also suits a single row, and hundreds.
USUAL_ROWS = 16


class PackedLinear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), USUAL_ROWS)
        self.bias = layer.bias

    def forward(self, x: Tensor) -> Tensor:
        output: Tensor = torch.ops.mkldnn._linear_pointwise(x, self.packed, self.bias, "none", [], "")
        return output


class PackedGroups(nn.Module):
    """Several linear maps side by side, from weights shaped (groups, outputs, inputs).

    It takes only the given number of rows. For another number oneDNN may want another layout, and then takes a hundred
    times as long.
    """

    def __init__(self, weights: Tensor, rows: int) -> None:
        super().__init__()
        groups, _, inputs = weights.shape
        self.rows = rows
        self.geometry = ([0, 0], [1, 1], [1, 1], groups)  # of a convolution: padding, stride, dilation and groups
        filters = weights.flatten(0, 1)[:, :, None, None].contiguous(memory_format=torch.channels_last)
        image_shape = [1, groups * inputs, 1, rows]
        self.packed = torch.ops.mkldnn._reorder_convolution_weight(filters, *self.geometry, image_shape)

    def forward(self, x: Tensor) -> Tensor:
        image = x.view(1, 1, self.rows, -1).permute(0, 3, 1, 2)
        output: Tensor = torch.ops.mkldnn._convolution_pointwise(
            image, self.packed, None, *self.geometry, "none", [], ""
        )
        return output.permute(0, 2, 3, 1).view(self.rows, -1)


def can_pack(weight: Tensor) -> bool:
    if not weight.is_cpu or not torch.backends.mkldnn.is_available():
        return False
    if torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"):
        return False
    if weight.dtype == torch.bfloat16:
        return bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())
    return weight.dtype == torch.float32


def pack_linear_layers(network: nn.Module) -> None:
    for name, child in network.named_children():
        if isinstance(child, nn.Linear) and can_pack(child.weight):
            setattr(network, name, PackedLinear(child))
        else:
            pack_linear_layers(child)
