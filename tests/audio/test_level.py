import numpy as np
import pytest
from support.hums import hum

from boss_data.audio.level import levelled, speech_level


def test_pauses_do_not_lower_the_level():
    sine = 0.1 * np.sin(2 * np.pi * 200 * np.arange(16_000) / 16_000)
    assert speech_level(np.pad(sine, 32_000), 16_000) == pytest.approx((-23.01, 1.0), abs=0.01)


@pytest.mark.parametrize("level", [0.03, 0.2, 3])
def test_clips_come_to_one_level(level):
    assert 20 * np.log10(levelled(hum(level=level), 16_000).std()) == pytest.approx(-23, abs=0.1)


def test_a_peak_is_not_pushed_to_full_scale():
    samples = hum(level=0.03)
    samples[100] = 0.8
    assert levelled(samples, 16_000).max() == pytest.approx(0.891, abs=0.001)


def test_near_silence_is_not_raised_to_speech():
    assert speech_level(levelled(hum(level=0.0001), 16_000), 16_000)[0] < -60
