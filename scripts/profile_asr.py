"""Time the steps of checking a clip on one core, beside its synthesis, and Whisper's other settings."""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import listening
import planted_faults as faults

from boss_data.audio import codec
from boss_data.pipeline.executors import LocalWorkers
from boss_data.pipeline.inspection import Inspector
from boss_data.qc.asr.judgement import Ear
from boss_data.qc.asr.whisper import loaded

CLIPS = 5  # after one to warm up


def profile() -> dict[str, float]:
    seconds: dict[str, list[float]] = defaultdict(list)

    def timed(name: str, step: Callable[..., Any], *arguments: Any) -> None:
        started = time.perf_counter()
        step(*arguments)
        seconds[name].append(time.perf_counter() - started)

    items, usual = faults.planned("mandarin", faults.TUNING)[: CLIPS + 1], listening.whisper()
    for item in items:
        timed("Synthesis", list, item.audio.engine.speak([item.audio.engine.script(item.audio.line)]))
        timed("Signal, tones and fingerprint", Inspector().inspect, [item], [faults.spoken(item)])
    for precision, attention in [("float32", "sdpa"), ("bfloat16", "sdpa"), ("bfloat16", "eager")]:
        if precision in ("float32", usual.precision):
            model, processor = loaded(whisper := replace(usual, precision=precision))
            model.set_attn_implementation(attention)
            for clip in (codec.decode(faults.spoken(item).flac) for item in items):
                name = f"Whisper, {precision}, {attention} attention"
                timed(name, list, whisper.transcribe([clip], [Ear("zh")]))
                features = processor.feature_extractor(clip[0], sampling_rate=clip[1], return_tensors="pt")
                timed(
                    f"{name}: its encoder",
                    model.requires_grad_(False).get_encoder(),
                    features.input_features.to(model.dtype),
                )
    return {name: statistics.median(times[1:]) for name, times in seconds.items()}


def main() -> None:
    with LocalWorkers(1) as worker:
        for name, seconds in worker.submit(profile).result().items():
            print(f"| {name} | {seconds:.3f} |")


if __name__ == "__main__":
    import profile_asr  # workers find their jobs by module name, which cannot be __main__

    profile_asr.main()
