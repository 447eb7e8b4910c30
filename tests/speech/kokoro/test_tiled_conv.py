import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from boss_data.speech.kokoro.layers import Conv
from boss_data.speech.kokoro.tiled_conv import TiledConv
from boss_data.speech.packing import can_pack

pytestmark = pytest.mark.skipif(not can_pack(torch.zeros(1)), reason="needs an x86 CPU")


@given(st.sampled_from([7, 11]), st.sampled_from([1, 3, 5]), st.integers(1, 3), st.integers(1, 4_000))
@torch.inference_mode()
def test_it_gives_what_the_plain_convolution_gives(width, dilation, batch, steps):
    torch.manual_seed(steps)
    conv, x = Conv(32, 32, width, dilation=dilation), torch.randn(batch, steps, 32)
    torch.testing.assert_close(TiledConv(conv)(x), conv(x), atol=1e-4, rtol=0)
