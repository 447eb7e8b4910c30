"""The peer of benchmark_build.py: stock Kokoro in ONNX Runtime, and optionally faster-whisper on each clip."""

import argparse
import json
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import soxr


@cache
def kokoro(model: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a process for each core is faster than a thread for each
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


@cache
def whisper(folder: str) -> Any:
    from faster_whisper import WhisperModel

    return WhisperModel(folder, device="cpu", compute_type="int8", cpu_threads=1)


def speak(model: str, whisper_folder: str | None, job: dict[str, Any]) -> str:
    inputs = {
        "input_ids": np.array([job["tokens"]]),
        "style": np.array([job["style"]], np.float32),
        "speed": np.array([job["speed"]], np.float32),
    }
    [samples] = kokoro(model).run(None, inputs)[0]
    if not whisper_folder or not job["language"]:
        return ""
    segments, _ = whisper(whisper_folder).transcribe(
        soxr.resample(samples, 24_000, 16_000),
        language=job["language"],
        initial_prompt=job["prompt"],
        beam_size=1,
        temperature=0,
        without_timestamps=True,
        max_new_tokens=16 + 18 * len(samples) // 24_000,
    )
    return "".join(segment.text for segment in segments)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", type=Path)
    parser.add_argument("model")
    parser.add_argument("--whisper")
    parser.add_argument("--processes", type=int)
    given = parser.parse_args()
    with ProcessPoolExecutor(given.processes) as pool:
        print(*pool.map(partial(speak, given.model, given.whisper), json.loads(given.jobs.read_text())), sep="\n")
