from dataclasses import replace

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.spectra import decibels_apart

from boss_data.errors import BossDataError
from boss_data.speech.dialects import DIALECTS
from boss_data.speech.engine import Line
from boss_data.speech.kokoro import weights
from boss_data.speech.kokoro.prosody import MAX_TOKENS
from boss_data.speech.kokoro.voices import voice_named


def line(text="你好。", dialect="mandarin", voice="f01"):
    return Line(text, dialect, voice_named(voice))


@given(st.lists(st.integers(1, 150), min_size=1, max_size=6), st.sampled_from(list(DIALECTS)))
def test_a_long_text_keeps_every_syllable_and_fits_the_network(engine, clauses, dialect):
    script = engine.script(line("，".join(("窗外阳光真强" * 30)[:length] for length in clauses), dialect))
    assert sum(len(utterance.tones) for utterance in script.utterances) == script.syllables == sum(clauses)
    assert max(len(utterance.tokens) for utterance in script.utterances) < MAX_TOKENS


def test_a_long_text_is_cut_at_punctuation_and_joined_in_order(engine, speak_lines):
    first = "窗外的阳光穿过长长的走廊照在墙上那张黄色的中国地图上。"
    second = "我们商量了很长时间还是想不出更强的方案来装修厂房和广场上的商店。"
    pieces = [engine.script(line(text)).utterances for text in (first + second, first, second)]
    assert pieces[0] == pieces[1] + pieces[2]
    whole, start = speak_lines([(first + second, "mandarin", "f01"), (first, "mandarin", "f01")])
    assert len(whole) > 1.8 * len(start)
    assert np.corrcoef(whole[: len(start)], start)[0, 1] > 0.999


def test_resampling_a_padded_batch_changes_no_clip(speak_lines):
    lines = [("你好。", "mandarin", "f01"), ("今天晚上吃啥子？", "sichuanese", "m01")]
    for alone, batched in zip(speak_lines(lines), speak_lines(lines, batch_size=2), strict=True):
        assert decibels_apart(alone, batched, 16_000) < 1


def test_whatever_changes_the_sound_changes_the_key(engine):
    lines = [line(), line("您好。"), line("你好？"), line("你好{hao4}。"), line(dialect="henan"), line(voice="f02")]
    engines = [
        replace(engine, **change)
        for change in (
            {"sample_rate": 24_000},
            {"batch_size": 4},
            {"device": "cuda"},
            {"weights": replace(engine.weights, sha256="0" * 64)},
        )
    ]
    keys = [engine.script(one).key for one in lines] + [other.script(line()).key for other in engines]
    assert len(set(keys)) == len(keys)


def test_a_copy_of_the_model_is_the_model(engine):
    local = weights.Weights.of(weights.download().parent.parent)
    assert replace(engine, weights=local).script(line()).key == engine.script(line()).key


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "no model.onnx in"),
        (b"version https://git-lfs.example/spec/v1\n", "not an ONNX model"),
        (onnx.helper.make_model(onnx.GraphProto()).SerializeToString(), "does not hold Kokoro"),
    ],
)
def test_a_folder_without_the_model_is_refused(tmp_path, content, message):
    if content:
        (tmp_path / "model.onnx").write_bytes(content)
    with pytest.raises(BossDataError, match=message):
        weights.Weights.of(tmp_path).fetch()
