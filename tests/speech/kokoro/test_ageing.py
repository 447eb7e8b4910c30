"""One voice with and without each part of ageing, compared by Praat."""

from dataclasses import replace

import numpy as np
import parselmouth
import pytest

from boss_data.speech.engine import Line
from boss_data.speech.kokoro.voices import Ageing, voice_named


@pytest.fixture(scope="module")
def say(engine):
    def speak(ageing):
        script = engine.script(Line("今天他应该多听通知。", "mandarin", replace(voice_named("m03"), ageing=ageing)))
        [(_, speech)] = engine.speak([script])
        return parselmouth.Sound(speech.samples.astype(float), 16_000)

    return speak


@pytest.fixture(scope="module")
def plain(say):
    return say(None)


def semitones(sound):
    hertz = sound.to_pitch(0.01, 60, 400).selected_array["frequency"]
    return 12 * np.log2(np.where(hertz > 0, hertz, np.nan))


def test_formants_rise_while_pitch_and_length_stay(say, plain):
    def envelope(sound, scale=1):
        bands = parselmouth.praat.call(sound, "To Ltas (pitch-corrected)", 60, 400, 6_000, 100, 0.0001, 0.02, 1.3)
        hertz = np.geomspace(500, 4_500, 60)
        levels = [parselmouth.praat.call(bands, "Get value at frequency", one * scale, "linear") for one in hertz]
        return np.diff(np.convolve(levels, np.ones(3), "valid"))

    raised, scales = say(Ageing(1.15, 0)), np.arange(0.9, 1.3, 0.025)
    fits = [np.corrcoef(envelope(plain), envelope(raised, scale))[0, 1] for scale in scales]
    assert (
        1.07 < scales[np.argmax(fits)] < 1.2
    )  # at the lower pitch that it is first given, Kokoro lowers them a little
    assert np.nanmedian(semitones(raised)) == pytest.approx(np.nanmedian(semitones(plain)), abs=0.7)
    assert raised.duration == pytest.approx(plain.duration, rel=0.1)


def test_a_tremor_moves_the_pitch_about_five_times_a_second(say, plain):
    change = np.nan_to_num(semitones(say(Ageing(1, 0.5))) - semitones(plain)).clip(-1, 1)
    assert change.std() > 0.15
    assert 4.5 < np.fft.rfftfreq(1_000, 0.01)[np.abs(np.fft.rfft(change - change.mean(), 1_000)).argmax()] < 6.5
