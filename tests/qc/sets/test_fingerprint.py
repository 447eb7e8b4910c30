import io
from itertools import combinations

import numpy as np
import pytest
import soundfile
from support.corpora import corpus, mono
from support.hums import hum

import boss_data
from boss_data.audio import codec
from boss_data.audio.resampling import resampled
from boss_data.qc.sets import fingerprint as prints
from boss_data.qc.sets.fingerprint import BYTES, alike_pairs, band_powers, fingerprint_of, same_recording


def fingerprint(samples, rate):
    return fingerprint_of(band_powers(samples, rate))


@pytest.fixture(scope="module")
def clips():
    return [(resampled(*mono(path), 16_000), 16_000) for path in sorted(corpus("cv-tw-full").rglob("*.mp3"))[:40]]


def through(container, subtype, rate=16_000, **options):
    def copy(samples):
        encoded = io.BytesIO()
        soundfile.write(encoded, resampled(samples, 16_000, rate), rate, subtype, format=container, **options)
        return codec.decode(encoded.getvalue())

    return copy


COPIES = {
    "mp3": through("MP3", None, compression_level=0.9),
    "vorbis": through("OGG", "VORBIS", 44_100),
    "opus": through("OGG", "OPUS"),
    "telephone": through("WAV", "ULAW", 8_000),
    "quieter and upside down": lambda samples: codec.decode(codec.encode(-samples / 8, 16_000)),
    "with silence around": lambda samples: (np.pad(samples, (12_345, 20_000)), 16_000),
}


@pytest.mark.parametrize("copy", COPIES)
def test_copies_are_found_and_nothing_else(clips, copy):
    both = [*clips, *(COPIES[copy](samples) for samples, _ in clips)]
    pairs = alike_pairs(b"".join(fingerprint(*clip) for clip in both))
    confirmed = {(one, other) for one, other in pairs if same_recording(both[one], both[other])}
    assert confirmed == {(number, number + len(clips)) for number in range(len(clips))}


def test_other_recordings_are_not_confirmed_even_over_the_same_hum(clips):
    mains = 0.3 * np.sin(2 * np.pi * 300 * np.arange(48_000) / 16_000)
    hummed = [(np.resize(samples, 48_000) + mains, rate) for samples, rate in clips[:10]]
    assert not any(same_recording(*pair) for group in (clips[:10], hummed) for pair in combinations(group, 2))


def test_the_same_words_in_another_voice_or_dialect_are_another_recording(sample, speak_lines):
    [row] = boss_data.sql(sample[0], "FROM samples WHERE config = 'mandarin' LIMIT 1").to_pylist()
    others = speak_lines([(row["text"], "mandarin", "f40"), (row["text"], "northeastern", row["speaker"])])
    assert not any(same_recording(codec.decode(row["audio"]["bytes"]), (other, 16_000)) for other in others)


@pytest.mark.parametrize("samples", [np.zeros(1), np.zeros(16_000), hum(0.01), hum(200)], ids=len)
def test_any_clip_has_a_fingerprint(samples):
    assert len(fingerprint(samples.astype(np.float32), 16_000)) == BYTES


def test_the_index_compares_few_pairs_however_many_rows_are_alike(monkeypatch):
    compared, bits_apart = [], prints._bits_apart
    monkeypatch.setattr(prints, "_bits_apart", lambda *pair: compared.append(len(pair[1])) or bits_apart(*pair))
    distinct = np.random.default_rng(0).bytes(20_000 * BYTES)
    assert list(alike_pairs(distinct + distinct[:BYTES])) == [(0, 20_000)]
    assert sum(compared) < 20_000
    pairs = list(alike_pairs(distinct[:BYTES] * 2_000))
    assert len(pairs) <= 2_000 * prints.NEIGHBOURS
    assert len({number for pair in pairs for number in pair}) == 2_000
