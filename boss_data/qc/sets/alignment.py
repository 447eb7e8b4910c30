"""Compare two waveforms whose shift is roughly known, and tell where they are the same audio."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from boss_data.qc.sets.fingerprint import LEAST_CORRELATION, LOWEST_HERTZ, TOP_HERTZ
from boss_data.qc.sets.landmarks import SHORTEST_STRETCH_SECONDS

RATE = 8_000
PIECE_SECONDS, BLOCK_SECONDS = 4, 0.25
MARGIN, LAGS_A_SAMPLE = 200, 2  # the shift that is given may be wrong by this many samples
_TAPS = np.arange(-64, 65)
_LOW_PASSES = [2 * hertz / RATE * np.sinc(2 * hertz / RATE * _TAPS) for hertz in (TOP_HERTZ, LOWEST_HERTZ)]
BAND_PASS = (_LOW_PASSES[0] - _LOW_PASSES[1]) * np.blackman(len(_TAPS))
# A pause says nothing either way, because a codec replaces its noise. This is of the power of the matching speech.
PAUSE_SHARE = 0.02
LEAST_MATCHING_SECONDS = 2
LONGEST_MISMATCH_SECONDS = 0.6  # a click or a lost packet does not end a stretch


class Block(NamedTuple):
    start: float
    end: float
    correlation: float
    powers: tuple[float, float]


def compare(
    samples: np.ndarray, start: float, other: np.ndarray, other_start: float, span: tuple[float, float]
) -> Iterator[Block]:
    """Compare two clips where they overlap within a span of seconds, given the second at which each starts."""
    first = max(start, other_start, span[0])
    last = min(start + len(samples) / RATE, other_start + len(other) / RATE, span[1])
    # Each piece finds its own exact shift, so two clocks may drift apart.
    for begin, end in pairwise(np.linspace(first, last, max(math.ceil((last - first) / PIECE_SECONDS), 0) + 1)):
        if length := round((end - begin) * RATE):
            pieces = _piece(samples, begin - start, length), _piece(other, begin - other_start, length)
            yield from _blocks(*_aligned(*pieces), begin)


def _piece(samples: np.ndarray, second: float, length: int) -> np.ndarray:
    """Cut a piece with a margin on each side, and keep the band that even a telephone keeps."""
    positions = round(second * RATE) + np.arange(-MARGIN, length + MARGIN)
    return np.convolve(samples.take(positions, mode="clip"), BAND_PASS, "same")


def _aligned(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Shift the second piece to fit the first, to a fraction of a sample, and drop their margins."""
    size = 1 << (len(one) + MARGIN).bit_length()
    # By the signs alone, or loud audio that the pieces do not share would drown quiet audio that they do.
    cross_spectrum = np.fft.rfft(np.sign(other), size) * np.fft.rfft(np.sign(one), size).conj()
    lags = np.arange(-MARGIN * LAGS_A_SAMPLE, MARGIN * LAGS_A_SAMPLE)
    lag = lags[np.abs(np.fft.irfft(cross_spectrum, size * LAGS_A_SAMPLE)[lags]).argmax()] / LAGS_A_SAMPLE
    shifted = np.fft.irfft(np.fft.rfft(other, size) * np.exp(2j * np.pi * np.fft.rfftfreq(size) * lag), size)
    return one[MARGIN:-MARGIN], shifted[MARGIN : len(one) - MARGIN]


def _blocks(one: np.ndarray, other: np.ndarray, start: float) -> Iterator[Block]:
    edges = np.linspace(0, len(one), max(round(len(one) / RATE / BLOCK_SECONDS), 1) + 1).astype(int)
    product, power, other_power = (
        np.add.reduceat(values, edges[:-1]) / np.diff(edges) for values in (one * other, one**2, other**2)
    )
    correlations = np.abs(product) / np.sqrt(power * other_power + 1e-30)
    times = start + edges / RATE
    for index, correlation in enumerate(correlations):
        yield Block(times[index], times[index + 1], correlation, (power[index], other_power[index]))


def shared_spans(blocks: Sequence[Block]) -> Iterator[tuple[float, float]]:
    """Yield the start and end of each long enough run of blocks that match or are pauses in both clips."""
    matching = [block.powers for block in blocks if block.correlation > LEAST_CORRELATION]
    if not matching:
        return
    pause, other_pause = PAUSE_SHARE * np.mean(matching, axis=0)
    runs: list[list[Block]] = []
    for block in blocks:
        if block.correlation > LEAST_CORRELATION or (block.powers[0] < pause and block.powers[1] < other_pause):
            if not runs or block.start - runs[-1][-1].end > LONGEST_MISMATCH_SECONDS:
                runs.append([])
            runs[-1].append(block)
    for run in runs:
        same = [block for block in run if block.correlation > LEAST_CORRELATION]
        # The blocks at its two ends are only partly shared.
        is_long = run[-1].end - run[0].start >= SHORTEST_STRETCH_SECONDS - 2 * BLOCK_SECONDS
        if is_long and sum(block.end - block.start for block in same) >= LEAST_MATCHING_SECONDS:
            yield same[0].start, same[-1].end
