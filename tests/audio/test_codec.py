import io
import wave

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boss_data.audio import codec
from boss_data.errors import ItemFault


@given(st.lists(st.integers(-32768, 32767), min_size=1, max_size=500))
def test_sixteen_bit_samples_come_back_exactly(steps):
    samples, rate = codec.decode(codec.encode(np.float32(steps) / 32768, 22_050))
    assert (rate, (samples * 32768).tolist()) == (22_050, steps)


def test_samples_past_full_scale_do_not_wrap_around():
    with wave.open(io.BytesIO(codec.encode(np.float32([1.5, 1, -1.5, 0.5]), 16_000, "WAV"))) as file:
        assert np.frombuffer(file.readframes(4), "<i2").tolist() == [32767, 32767, -32768, 16384]


@pytest.mark.parametrize(("samples", "check"), [([], "empty"), ([0, np.nan], "not-finite"), ([np.inf], "not-finite")])
def test_what_cannot_be_encoded_is_a_fault(samples, check):
    with pytest.raises(ItemFault) as caught:
        codec.encode(np.float32(samples), 16_000)
    assert caught.value.check == check
