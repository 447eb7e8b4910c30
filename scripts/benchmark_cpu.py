"""Time the built-in engine beside stock ONNX Runtime, on the same sentences, voices and cores.

ONNX Runtime is given the phonemes ready-made. The engine also reads the text, resamples, levels and encodes.
Neither is timed while it loads. The contestants take turns, so that a busy moment falls on all of them.
"""

import argparse
import resource
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from boss_data.audio import codec
from boss_data.pipeline.executors import LocalWorkers, affordable_workers
from boss_data.sources.texts import CHITCHAT_BANK, read_sentences
from boss_data.speech.engine import Line, Setup
from boss_data.speech.kokoro import weights
from boss_data.speech.kokoro.engine import Kokoro
from boss_data.speech.kokoro.utterance import Utterance
from boss_data.speech.kokoro.voices import built_in_voices
from boss_data.speech.voices import take_turns

Timed = tuple[float, float]  # seconds of audio, and the worker's peak memory in GB


def peak_gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)


def with_engine(engine: Kokoro, line: Line) -> Timed:
    [(_, speech)] = engine.speak([engine.script(line)])
    samples = speech.samples
    codec.encode(samples, engine.sample_rate)
    return len(samples) / engine.sample_rate, peak_gigabytes()


@cache
def stock_session(model: Path, threads: int) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def with_stock(model: Path, threads: int, utterance: Utterance) -> Timed:
    inputs = {
        "input_ids": np.array([utterance.tokens]),
        "style": np.array([utterance.style], np.float32),
        "speed": np.array([utterance.speed], np.float32),
    }
    return stock_session(model, threads).run(None, inputs)[0].size / 24_000, peak_gigabytes()


def timed(processes: int, job: Callable[[Any], Timed], inputs: Sequence[Any]) -> tuple[float, float, float]:
    with LocalWorkers(processes) as workers:
        list(workers.map(job, inputs[: 2 * processes]))
        started = time.perf_counter()
        seconds, memory = zip(*workers.map(job, inputs), strict=True)
        return len(inputs) / (time.perf_counter() - started), statistics.mean(seconds), max(memory)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, default=30)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--cores", type=int, default=affordable_workers())
    options = parser.parse_args()
    engine, model, cores = Kokoro.choose(Setup(16_000, "cpu")), weights.download(), options.cores
    engine.fetch()
    sentences = Random(0).sample(read_sentences(CHITCHAT_BANK, []), options.clips)
    voices = take_turns(list(built_in_voices().values()), Random(0))
    lines = [Line(sentence.mandarin, "mandarin", next(voices)) for sentence in sentences]
    utterances = [utterance for line in lines for utterance in engine.script(line).utterances]
    contestants = {
        f"boss-data, {cores} workers": (cores, partial(with_engine, engine), lines),
        f"ONNX Runtime, {cores} processes of one thread": (cores, partial(with_stock, model, 1), utterances),
        f"ONNX Runtime, one process of {cores} threads": (1, partial(with_stock, model, cores), utterances),
    }
    rounds = [{name: timed(*contestant) for name, contestant in contestants.items()} for _ in range(options.rounds)]
    print("| | Clips/s, median | Range | Seconds a clip | Peak GB a process |")
    medians = []
    for name in contestants:
        rates, seconds, memory = zip(*(one[name] for one in rounds), strict=True)
        medians.append(statistics.median(rates))
        spread = f"{min(rates):.2f} to {max(rates):.2f}"
        print(f"| {name} | {medians[-1]:.2f} | {spread} | {seconds[0]:.1f} | {max(memory):.1f} |")
    print(f"\n{medians[0] / max(medians[1:]):.2f} times the faster ONNX Runtime")


if __name__ == "__main__":
    import benchmark_cpu  # workers find their jobs by module name, which cannot be __main__

    benchmark_cpu.main()
