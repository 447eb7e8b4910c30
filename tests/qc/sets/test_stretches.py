"""Excerpts of one split in another."""

from random import Random

import numpy as np
import pytest
from benchmark_leaks import COPIES, RATE, joined_recordings, with_excerpt, write_recording
from support import recordings
from support.corpora import corpus
from support.plans import card_of

import boss_data
from boss_data.audio import codec
from boss_data.qc.sets import stretches


def babbling(seconds, seed):
    """Noise whose loudness and colour change as often as those of speech do."""
    rng = np.random.default_rng(seed)
    bursts = (np.convolve(rng.normal(size=RATE // 4), rng.normal(size=24), "same") for _ in range(4 * seconds))
    return np.concatenate([burst * np.hanning(len(burst)) * rng.uniform(0.005, 0.04) for burst in bursts])


def build(tmp_path, sounds, **options):
    for name, samples in sounds.items():
        write_recording(tmp_path / "source" / name, samples)
    return boss_data.build("diarisation", source=tmp_path / "source", out=tmp_path / "set", workers=1, **options)


def test_the_train_rows_that_hold_an_excerpt_of_a_test_recording_are_rejected(tmp_path):
    meeting = babbling(120, 0)
    sounds = {"train/meeting": meeting, "test/excerpt": meeting[5 * RATE + 77 : 45 * RATE], "test/b": babbling(40, 1)}
    result = build(tmp_path, sounds)
    assert [(one.id, one.check) for one in result.rejections] == [("meeting-0000", "leak"), ("meeting-0001", "leak")]
    assert result.rejections[0].reason == "Seconds 5 to 45 of meeting are also in excerpt in test, from second 0."
    assert "No config has duplicate audio" not in card_of(result.folder)
    again = build(tmp_path, {})
    assert (again.reused > 0, again.rejections) == (True, result.rejections)


@pytest.mark.parametrize(("seconds", "is_leak"), [(10, True), (6, False)])
def test_a_stretch_counts_from_ten_seconds_however_short_the_rows_are(tmp_path, seconds, is_leak):
    meeting, other = babbling(40, 0), babbling(30, 1)
    other[7 * RATE :][: seconds * RATE] = meeting[14 * RATE + 5_031 :][: seconds * RATE]  # the rows do not line up
    assert bool(build(tmp_path, {"train/a": meeting, "test/b": other}, window=3).rejections) == is_leak


def test_what_two_evaluation_splits_share_is_reported_and_kept(tmp_path):
    meeting = babbling(40, 0)
    result = build(tmp_path, {"dev/a": meeting, "test/b": meeting[9 * RATE : 22 * RATE]})
    assert not result.rejections
    assert (
        "share 10 s or more of audio in 1 pair of recordings, all kept: (b, a)"
        in result.manifest.qc.findings[0].message
    )


def test_long_clips_of_any_corpus_are_searched_too(tmp_path):
    talk = babbling(25, 0)
    clips = {"whole": (talk, "train"), "part": (talk[3 * RATE : 15 * RATE], "test")}
    rows = [recordings.row(id, codec.encode(samples, RATE), split) for id, (samples, split) in clips.items()]
    assert [one.id for one in recordings.build(tmp_path, rows, official=True).rejections] == ["whole"]


@pytest.mark.parametrize("level", [0.0, 0.01])
def test_silent_rows_are_neither_leaks_nor_duplicates(tmp_path, level):
    sounds = {name: np.full(61 * RATE, level) for name in ("train/a", "test/b")}
    sounds["train/a"][: 2 * RATE] += babbling(2, 0)
    sounds["test/b"][: 2 * RATE] += babbling(2, 1)
    result = build(tmp_path, sounds)
    assert not result.rejections
    assert not [
        finding for finding in result.manifest.qc.findings if "audio" in finding.check and "silent" not in finding.check
    ]


def test_excerpts_of_real_speech_are_found_through_codecs_and_nothing_else_is(tmp_path):
    real, rng = joined_recordings([corpus("cv-tw-full")]), Random(0)
    sounds = {f"train/r{number}": samples for number, samples in enumerate(real[:12])}
    for number, copy in enumerate(COPIES.values()):
        sounds[f"test/t{number}"] = with_excerpt(real[number], real[12 + number], copy, rng)
    leaked = {rejection.id.partition("-")[0] for rejection in build(tmp_path, sounds).rejections}
    assert leaked == {f"r{number}" for number in range(len(COPIES))}


def test_audio_that_repeats_is_not_compared_at_every_shift(tmp_path, monkeypatch):
    compared, confirm = [], stretches._confirmed
    monkeypatch.setattr(stretches, "_confirmed", lambda *given: compared.append(1) or confirm(*given))
    music = np.tile(babbling(4, 0), 30)
    assert len(build(tmp_path, {"train/a": music, "test/b": music[RATE:]}).rejections) == 4
    assert len(compared) < 30
