import numpy as np
import parselmouth
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.corpora import corpus, mono

from boss_data.audio.pitch import pitch_at


@given(st.floats(60, 550), st.sampled_from([8_000, 16_000, 44_100]), st.booleans())
def test_a_steady_voice_has_its_pitch_even_without_its_fundamental(hertz, rate, fundamental):
    times = np.arange(rate // 2) / rate
    voice = sum(np.sin(2 * np.pi * hertz * n * times) / n for n in range(1 if fundamental else 2, 6))
    assert pitch_at(voice, rate, np.array([0.1, 0.3])) == pytest.approx(hertz, rel=0.01)


def test_noise_silence_and_times_outside_the_clip_have_none():
    noise, times = np.random.default_rng(0).normal(0, 0.1, 16_000), np.linspace(-1, 2, 60)
    assert np.isnan(pitch_at(noise, 16_000, times)).all()
    assert np.isnan(pitch_at(noise * 0, 16_000, times)).all()


def test_it_agrees_with_praat_on_a_real_speaker():
    samples, rate = mono(corpus("cantonese-zoengjyutgaai") / "mouzaakdung_004_053.wav")
    track = parselmouth.Sound(samples.astype(float), rate).to_pitch(0.01, 55, 600)
    voiced = track.selected_array["frequency"] > 0
    ours = pitch_at(samples, rate, track.xs()[voiced])
    apart = np.abs(12 * np.log2(ours / track.selected_array["frequency"][voiced]))
    assert np.isfinite(ours).mean() > 0.85
    assert (apart[np.isfinite(ours)] < 1).mean() > 0.9
