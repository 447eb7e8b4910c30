"""Find the same recording twice, through a change of codec, rate, level or surrounding silence."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from boss_data.audio.resampling import resampled

LOWEST_HERTZ, HIGHEST_HERTZ, TELEPHONE_RATE = 250, 3_400, 8_000  # what even a telephone keeps
# The lower half of that tells recordings apart as well as all of it, in less time.
RATE, FRAME, HOP, TOP_HERTZ = 4_000, 128, 64, 1_850
MOMENTS, BANDS = 17, 17
BITS = (MOMENTS - 1) * (BANDS - 1)
BYTES = BITS // 8
FRAMES_AT_ONCE, EDGE_FRAMES = 4_096, 4
# Of a frame, at about -80 dBFS. Silent rows are alike without being one recording, so their fingerprint is all zeros.
SILENT_POWER = 3e-5

# The index: each table sorts the fingerprints by a few of their bits, and only neighbours there are compared.
TABLES, KEY_BITS, NEIGHBOURS = 48, 24, 8
MOST_DIFFERENT_BITS = BITS // 5
# Of waveforms. A copy through a lossy codec is far above it, and another take of the same words far below.
LEAST_CORRELATION = 0.7

_EDGES = np.round(np.geomspace(LOWEST_HERTZ, TOP_HERTZ, BANDS + 1) * FRAME / RATE).astype(int)
_BINS = np.arange(_EDGES[0], _EDGES[-1])
# A windowed Fourier transform of those bins alone, which is quicker than an FFT. Real and imaginary parts alternate.
_WAVES = np.exp(-2j * np.pi * np.outer(np.arange(FRAME), _BINS) / FRAME) * np.hanning(FRAME)[:, None]
_BASIS = _WAVES.astype(np.complex64).view(np.float32)
_BANDS = np.equal.outer(np.searchsorted(_EDGES, _BINS.repeat(2), "right") - 1, np.arange(BANDS)).astype(np.float32)
_SPREADS = np.linspace(-1.7, 1.7, MOMENTS)


def band_powers(samples: np.ndarray, sample_rate: int, hop: int = HOP) -> np.ndarray:
    """Give the power in each band, with a row for each frame."""
    samples = resampled(samples, sample_rate, RATE)
    padded = np.zeros(len(samples) + 2 * FRAME, np.float32)
    padded[FRAME:-FRAME] = samples
    frames = sliding_window_view(padded, FRAME)[::hop]
    blocks = (frames[start : start + FRAMES_AT_ONCE] for start in range(0, len(frames), FRAMES_AT_ONCE))
    return np.concatenate([np.square(block.copy() @ _BASIS) @ _BANDS for block in blocks])


def fingerprint_of(powers: np.ndarray) -> bytes:
    """Say, for a grid of times and bands, whether the spectrum's slope rises or falls from one time to the next."""
    # The first and last frames hold the edges of any DC offset.
    if powers[EDGE_FRAMES:-EDGE_FRAMES].sum(axis=1).max(initial=0) < SILENT_POWER:
        return bytes(BYTES)
    powers = powers.astype(np.float64)
    # The grid hangs on the centre and spread of the sound's energy, which added silence does not move.
    weights, frames = powers.sum(axis=1) + 1e-20, np.arange(len(powers))
    centre = frames @ weights / weights.sum()
    spread = np.sqrt((frames - centre) ** 2 @ weights / weights.sum()) + 1
    moments = centre + spread * _SPREADS
    grid = np.exp(-0.5 * ((frames - moments[:, None]) / (spread / 6)) ** 2) @ powers
    levels = np.log(grid + 1e-4 * grid.mean() + 1e-20)  # the floor hides what a codec does to silence
    return np.packbits(np.diff(np.diff(levels, axis=0), axis=1) > 0).tobytes()


def alike_pairs(fingerprints: bytes | bytearray) -> Iterator[tuple[int, int]]:
    """Yield the positions of fingerprints that may be one recording's, nearest first."""
    prints = np.frombuffer(fingerprints, np.uint8).reshape(-1, BYTES)
    words, found = prints.view(np.uint64), np.empty(0, np.int64)
    # Neighbours in a table share its key, and among those the most alike lie together.
    by_content = np.lexsort(words.T)
    by_content = by_content[words[by_content].any(axis=1)]
    sorted_prints = prints[by_content]
    for table in range(TABLES):
        keys: np.ndarray = np.zeros(len(by_content), np.uint32)
        for bit in np.random.default_rng(table).choice(BITS, KEY_BITS, replace=False):
            keys = keys << 1 | sorted_prints[:, bit // 8] >> np.uint8(bit % 8) & 1
        by_key = np.argsort(keys, kind="stable")
        keys, order, pairs = keys[by_key], by_content[by_key], [found]
        for gap in range(1, NEIGHBOURS + 1):
            shared = np.flatnonzero(keys[gap:] == keys[:-gap])
            one, other = order[shared], order[shared + gap]
            near = _bits_apart(words, one, other) <= MOST_DIFFERENT_BITS
            pairs.append(np.minimum(one, other)[near] * len(prints) + np.maximum(one, other)[near])
        found = np.unique(np.concatenate(pairs))
    first, second = np.divmod(found, max(len(prints), 1))
    for index in np.argsort(_bits_apart(words, first, second), kind="stable"):
        yield int(first[index]), int(second[index])


def same_recording(one: tuple[np.ndarray, int], other: tuple[np.ndarray, int]) -> bool:
    """Compare two clips' samples at the shift that suits them best."""
    clips = [resampled(samples, sample_rate, TELEPHONE_RATE) for samples, sample_rate in (one, other)]
    size = 1 << (len(clips[0]) + len(clips[1])).bit_length()
    hertz = np.fft.rfftfreq(size, 1 / TELEPHONE_RATE)
    first, second = (np.fft.rfft(clip, size) * ((hertz > LOWEST_HERTZ) & (hertz < HIGHEST_HERTZ)) for clip in clips)
    # Halving the spectra's range in decibels keeps a hum that both rooms share from deciding.
    first, second = (spectrum / (np.sqrt(np.abs(spectrum)) + 1e-12) for spectrum in (first, second))
    best = np.abs(np.fft.irfft(first * second.conj(), size)).max() * size / 2
    return bool(best > LEAST_CORRELATION * np.linalg.norm(first) * np.linalg.norm(second))


def _bits_apart(words: np.ndarray, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.asarray(np.bitwise_count(words[one] ^ words[other]).sum(axis=1))
