"""Recordings with the faults of real equipment, read whole as clips and in blocks as long recordings."""

import io

import av
import numpy as np
import pytest
import soundfile
from support.common_voice import write_locale
from support.meetings import rttm
from support.plans import card_of, rows_of, samples_of

import boss_data
from boss_data.audio import repairs
from boss_data.audio.reading import decode_file
from boss_data.audio.streams import Track, mixed, opened

RATE = 16_000
TIMES = np.arange(6 * RATE) / RATE
VOICE = (0.3 * np.sin(2 * np.pi * (200 + 40 * TIMES) * TIMES)).astype(np.float32)
HISS = np.random.default_rng(0).normal(0, 0.003, (len(VOICE), 2))


def encoded(samples, container="WAV", subtype=None):
    soundfile.write(file := io.BytesIO(), samples, RATE, subtype, format=container)
    return file.getvalue()


def with_length(wav, size):
    start = wav.index(b"data") + 4
    return (
        wav[:4]
        + (start - 4 + size).to_bytes(4, "little")
        + wav[8:start]
        + size.to_bytes(4, "little")
        + wav[start + 4 :]
    )


def timed(container, pieces):
    """Put each piece of audio at its second of a container's timeline."""
    with av.open(file := io.BytesIO(), "w", container) as output:
        stream = output.add_stream("aac" if container == "mp4" else "flac", rate=RATE, layout="mono")
        for start, samples in pieces.items():
            frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
            frame.sample_rate, frame.pts = RATE, round(start * RATE)
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
    return file.getvalue()


@pytest.fixture(params=["clip", "stream"])
def read(request, tmp_path):
    def run(content):
        made = set()
        if request.param == "clip":
            return decode_file(content, 60, repairs=made)[0], made
        (path := tmp_path / "audio").write_bytes(content)
        samples = np.concatenate(list(mixed([Track(path)], RATE, made)))
        assert len(samples) == opened(path).samples
        return samples, made

    return run


def likeness(samples, expected=VOICE):
    return np.corrcoef(samples[: len(expected)], expected)[0, 1]


@pytest.mark.parametrize("container", ["WAV", "OGG", "MP3"])
@pytest.mark.parametrize("gains", [(1, -0.97), (0.5, -1)])
def test_channels_of_opposite_polarity_keep_their_speech(read, container, gains):
    samples, made = read(encoded(np.outer(VOICE, gains) + HISS, container))
    assert (likeness(samples) > 0.98, samples.std() > 0.14, made) == (True, True, {repairs.POLARITY})


@pytest.mark.parametrize(
    "right", [VOICE, VOICE[::-1], 0 * VOICE, -0.02 * VOICE], ids=["same", "other", "none", "bleed"]
)
def test_other_channels_are_averaged_as_they_are(read, right):
    samples, made = read(encoded(np.stack([VOICE, right], axis=1)))
    assert (np.abs(samples - (VOICE + right) / 2).max() < 1e-4, made) == (True, set())


def test_quiet_speech_between_loud_speech_is_kept_too(read):
    uneven = np.concatenate([VOICE / 100, VOICE, VOICE / 100])
    samples, _ = read(encoded(np.outer(uneven, (1, -1)) + np.tile(HISS, (3, 1))))
    assert min(likeness(samples), likeness(samples[-len(VOICE) :])) > 0.6


@pytest.mark.parametrize("scale", [4, 32_768])
def test_floats_above_full_scale_are_turned_down(read, scale):
    swelling = VOICE * np.linspace(0.5, 1, len(VOICE))
    samples, made = read(encoded(swelling * scale, subtype="FLOAT"))
    assert (likeness(samples, swelling) > 0.99999, made) == (True, {repairs.OVER_FULL_SCALE})
    assert np.abs(samples).max() == pytest.approx(0.89, abs=0.01)


@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24", "FLOAT"])
@pytest.mark.parametrize("stated", [0, 36_000])
def test_a_wav_whose_length_was_not_updated_is_read_whole(read, subtype, stated):
    samples, made = read(with_length(encoded(VOICE, subtype=subtype), stated))
    assert (len(samples), np.abs(samples - VOICE).max() < 1e-4, made) == (len(VOICE), True, {repairs.WAV_LENGTH})


@pytest.mark.parametrize(
    "tail",
    [
        b"abcd" + (2_000).to_bytes(4, "little") + bytes(2_000),
        b"LIST" + (9_000).to_bytes(4, "little") + bytes(2_000),
        b"ID3\3" + bytes(2_000),
        b"<?xml version='1.0'?>\n" * 99,
        np.random.default_rng(0).bytes(30_000),
        b"xx",
    ],
    ids=["chunk", "chunk cut short", "tag", "text", "junk", "stray bytes"],
)
def test_what_follows_the_samples_of_a_whole_wav_is_not_audio(read, tail):
    samples, made = read(encoded(VOICE) + tail)
    assert (len(samples), made) == (len(VOICE), set())


@pytest.mark.parametrize("container", ["mp4", "matroska"])
@pytest.mark.parametrize("start", [0, 1.5])
def test_audio_that_starts_late_stays_on_its_containers_timeline(read, container, start):
    samples, made = read(timed(container, {start: VOICE}))
    assert np.flatnonzero(np.abs(samples) > 0.1)[0] / RATE == pytest.approx(start, abs=0.005 if start else 0.07)
    assert made == ({repairs.LATE_AUDIO} if start else set())


def test_a_build_keeps_the_speech_and_names_the_repair_also_from_its_stored_parts(tmp_path):
    (source := tmp_path / "source").mkdir()
    (source / "call.wav").write_bytes(encoded(np.outer(VOICE, (1, -1)) + HISS))
    (source / "call.rttm").write_text(rttm("call", (0, 6, "A")))
    for _ in range(2):
        result = boss_data.build("diarisation", source=source, out=tmp_path / "set", window=3, workers=1)
        assert result.manifest.qc.repairs == {repairs.POLARITY: {"call": 1}}
    assert likeness(np.concatenate([samples_of(row) for row in rows_of(result.folder)])) > 0.99
    assert "opposite polarity" in card_of(result.folder)


@pytest.mark.parametrize("audio", ["flac", "original"])
def test_a_corpus_of_clips_names_its_repairs_too(tmp_path, audio):
    source = write_locale(tmp_path / "ta", {"test": [1]})
    (source / "clips" / "common_voice_ta_1.mp3").write_bytes(encoded(np.outer(VOICE, (1, -1)), "MP3"))
    result = boss_data.build("loasr", source=source, out=tmp_path / "set", audio=audio, workers=1)
    assert result.manifest.qc.repairs == {repairs.POLARITY: {"common_voice_ta_1": 1}}
    assert likeness(samples_of(rows_of(result.folder)[0])) > 0.98
