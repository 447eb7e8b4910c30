"""Time synthesis on a device, a batch of one against larger ones, in seconds of audio a second.

It speaks the chitchat bank as a build's worker does: the text is read, spoken, levelled, encoded and cached.
--random-weights times the network alone, with forced durations, and needs only torch, torchaudio and numpy.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from torchaudio.functional import resample

from boss_data.speech.devices import choose_device, fastest_precision
from boss_data.speech.kokoro.network import Network, Synthesiser
from boss_data.speech.kokoro.utterance import Tone, Utterance
from boss_data.speech.kokoro.vocoder import SAMPLE_RATE

RATE = 16_000
SYLLABLE_TOKENS = 5

Pass = Callable[[int, int], float]  # speaks so many clips of a seed, and gives their seconds of audio a second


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


def network_alone(device: str, batch_size: int) -> Pass:
    to_rate = partial(resample, orig_freq=SAMPLE_RATE, new_freq=RATE, lowpass_filter_width=64)
    options = {"batch_size": batch_size, "precision": fastest_precision(device), "sample_rate": RATE}
    speaker, at_once = Synthesiser(Network.with_random_weights(), device, resample=to_rate, **options), 4 * batch_size

    def run(clips: int, seed: int) -> float:
        utterances, started = random_utterances(clips, seed), time.perf_counter()
        sounds = [sound for at in range(0, clips, at_once) for _, sound in speaker.speak(utterances[at : at + at_once])]
        return sum(len(sound.samples) for sound in sounds) / RATE / (time.perf_counter() - started)

    return run


def as_a_worker(device: str, batch_size: int) -> Pass:
    from dataclasses import replace

    from boss_data.builders import DialectChitchat
    from boss_data.pipeline.cache import ClipCache
    from boss_data.pipeline.speak import Speak

    def run(clips: int, seed: int) -> float:
        builder = DialectChitchat(device=device, batch_size=batch_size, seed=seed, asr=False)
        builder.prepare()
        with TemporaryDirectory() as folder:
            cache, size = ClipCache(Path(folder)), builder.chunk_size()
            lines = [replace(item.audio, cache=cache) for item in islice(builder.plan(), clips)]
            started = time.perf_counter()
            spoken = [clip for at in range(0, len(lines), size) for clip in Speak.render(lines[at : at + size])]
            seconds = time.perf_counter() - started
        return sum(len(clip.samples()[0]) for clip in spoken) / RATE / seconds

    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--clips", type=int, default=512, help="a pass")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=[1, 16, 32, 64, 128])
    parser.add_argument("--random-weights", action="store_true")
    options, base = parser.parse_args(), None
    cuda = (device := choose_device(options.device)).startswith("cuda")
    name = torch.cuda.get_device_name(device) if cuda else device
    print(f"{name}, torch {torch.__version__}, {fastest_precision(device)}")
    print("The network alone, with RANDOM WEIGHTS\n" if options.random_weights else "From text to cached FLAC\n")
    print("| Batch | Seconds of audio a second | Range | Times the first row | Peak GB |")
    for batch_size in options.batch_sizes:
        run = (network_alone if options.random_weights else as_a_worker)(device, batch_size)
        if cuda:
            torch.cuda.reset_peak_memory_stats(device)
        # The first pass warms up. Each has new utterances, as a build has, so no kernel is timed only on known shapes.
        rates = [run(options.clips, seed) for seed in range(options.repeats + 1)][1:]
        base = base or statistics.median(rates)
        memory = f"{torch.cuda.max_memory_allocated(device) / 1e9:.1f}" if cuda else ""
        rate, spread = statistics.median(rates), f"{min(rates):.1f} to {max(rates):.1f}"
        print(f"| {batch_size} | {rate:.1f} | {spread} | {rate / base:.1f} | {memory} |", flush=True)


if __name__ == "__main__":
    main()
