import io

import av
import numpy as np
import pytest
import soundfile
import soxr
from support.common_voice import mp3_of
from support.corpora import corpus
from support.meetings import noise, sphere

from boss_data.audio.streams import Track, mixed, opened
from boss_data.errors import ItemFault


def whole(path, rate, channel=None):
    return np.concatenate(list(mixed([Track(path, channel)], rate, set())))


@pytest.mark.parametrize("coding", ["ulaw", "pcm"])
def test_shortened_sphere_decodes_exactly(tmp_path, coding):
    content, expected = sphere(noise(1, channels=2), coding)
    (path := tmp_path / "call.sph").write_bytes(content)
    assert opened(path).samples == 8_000
    assert np.array_equal(whole(path, 8_000, 1) * 32_768, expected[:, 1])


def test_real_plain_sphere_is_the_mean_of_its_bytes():
    path = corpus("sphere-plain") / "stereo.sph"
    expected = np.frombuffer(path.read_bytes()[1_024:], "<i2").reshape(-1, 2).mean(axis=1)
    assert np.array_equal(whole(path, 8_000) * 32_768, expected)


def test_resampling_in_blocks_leaves_no_seam(tmp_path):
    soundfile.write(path := tmp_path / "a.flac", samples := noise(4, rate=44_100), 44_100)
    assert np.abs(whole(path, 16_000) - soxr.resample(samples[:, 0] / 32_768, 44_100, 16_000)).max() < 1e-5


def aac():
    with av.open(encoded := io.BytesIO(), "w", "mp4") as container:
        stream = container.add_stream("aac", rate=32_000, layout="mono")
        frame = av.AudioFrame.from_ndarray(noise(3, rate=32_000).T / np.float32(32_768), "fltp", "mono")
        frame.sample_rate = 32_000
        container.mux([*stream.encode(frame), *stream.encode()])
    return encoded.getvalue()


@pytest.mark.parametrize(
    "content", [mp3_of(3), mp3_of(3, tagged=True), mp3_of(1, bit_rate=160_000) + mp3_of(2), aac()], ids=range(4)
)
def test_a_compressed_files_length_is_what_it_decodes_to(tmp_path, content):
    (path := tmp_path / "misnamed.wav").write_bytes(content)
    assert 96_000 <= opened(path).samples == len(whole(path, 32_000)) < 102_000


@pytest.mark.parametrize("content", [b"", b"<html>", b"RIFF", b"NIST_1A\n   1024\nshorten", b"#EXTM3U\na.wav"])
def test_what_is_no_audio_is_a_fault(tmp_path, content):
    (path := tmp_path / "a.wav").write_bytes(content)
    with pytest.raises(ItemFault):
        opened(path)
