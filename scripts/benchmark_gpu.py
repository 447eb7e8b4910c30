"""Time the network on a device, with RANDOM WEIGHTS and FORCED DURATIONS. It needs only torch, torchaudio and numpy.

The arithmetic is the real model's, at the lengths of the chitchat bank. Reading the text, levelling and encoding are
left out, and the output is noise.
"""

import argparse
import statistics
import time
from functools import partial

import numpy as np
import torch
from torchaudio.functional import resample

from boss_data.speech.kokoro.network import Network, Synthesiser
from boss_data.speech.kokoro.utterance import Tone, Utterance
from boss_data.speech.kokoro.vocoder import SAMPLE_RATE

RATE = 16_000
SYLLABLE_TOKENS = 5


def random_utterances(count: int, seed: int) -> list[Utterance]:
    rng, utterances = np.random.default_rng(seed), []
    for syllables in rng.integers(11, 23, count):
        firsts = range(1, 1 + syllables * SYLLABLE_TOKENS, SYLLABLE_TOKENS)
        tones = tuple(Tone(first, first + 1, first + SYLLABLE_TOKENS, (2, 5)) for first in firsts)
        tokens = (0, *rng.integers(43, 69, syllables * SYLLABLE_TOKENS).tolist(), 0)
        frames = (12, *rng.choice([1, 2, 2, 2, 2], len(tokens) - 2).tolist(), 8)
        style = tuple(rng.normal(0, 0.15, 256).tolist())
        utterances.append(Utterance(tokens, style, tones=tones, middle_pitch=150, forced_frames=frames))
    return utterances


def measure(device: str, batch_size: int, half: bool, clips: int, repeats: int) -> str:
    to_rate = partial(resample, orig_freq=SAMPLE_RATE, new_freq=RATE, lowpass_filter_width=64)
    network = Network.with_random_weights()
    speaker = Synthesiser(
        network, device, batch_size=batch_size, half_precision=half, sample_rate=RATE, resample=to_rate
    )
    at_once, rates, seconds = 4 * batch_size, [], 0.0
    if device.startswith("cuda"):
        torch.cuda.reset_peak_memory_stats()
    # Each pass has new utterances, as a build has, so that no kernel is timed only on shapes that it has seen.
    for seed in range(repeats + 1):
        utterances, started = random_utterances(clips, seed), time.perf_counter()
        sounds = [sound for at in range(0, clips, at_once) for _, sound in speaker.speak(utterances[at : at + at_once])]
        rates.append(clips / (time.perf_counter() - started))
        seconds = sum(len(sound.samples) for sound in sounds) / RATE / clips
    memory = f"{torch.cuda.max_memory_allocated() / 1e9:.1f} GB" if device.startswith("cuda") else "-"
    cells = [batch_size, "float16" if half else "float32", f"{rates[0]:.1f}", f"{statistics.median(rates[1:]):.1f}"]
    return f"| {' | '.join(map(str, cells))} | {seconds:.1f} | {memory} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--clips", type=int, default=512, help="a pass")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=[1, 16, 64])
    options = parser.parse_args()
    cuda = options.device.startswith("cuda")
    print(f"{torch.cuda.get_device_name() if cuda else options.device}, torch {torch.__version__}")
    print("Random weights and forced durations\n")
    print("| Batch | Vocoder | Clips/s, first pass | Clips/s, later passes | Seconds a clip | Peak memory |")
    cases = [(size, cuda) for size in options.batch_sizes] + ([(options.batch_sizes[-1], False)] if cuda else [])
    for batch_size, half in cases:
        print(measure(options.device, batch_size, half, options.clips, options.repeats), flush=True)


if __name__ == "__main__":
    main()
