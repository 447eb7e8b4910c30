"""Test and time the GPU code, in under eight minutes: python scripts/check_gpu.py

It needs no network, and only torch, torchaudio, transformers, numpy and pytest. It runs the tests that compare the
device with the CPU, then times Kokoro and Whisper with random weights of the real shapes. Where boss-data is installed
and its models are downloaded, it also times a whole build. torch 2.11 needs torchaudio 2.11.0, and not 2.11.1.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))  # the package need not be installed

import numpy as np  # noqa: E402
import random_models  # noqa: E402
import torch  # noqa: E402
import transformers  # noqa: E402

from boss_data.errors import BossDataError  # noqa: E402
from boss_data.qc.asr import decoding  # noqa: E402
from boss_data.speech import devices  # noqa: E402
from boss_data.speech.batching import Budget, in_batches  # noqa: E402
from boss_data.speech.kokoro.network import Network, Synthesiser  # noqa: E402

RATE = 16_000
TESTS = ROOT / "tests" / "speech" / "test_on_device.py"
TOKENS_A_SECOND = 7  # about what Whisper writes for Chinese
BATCHES_AT_ONCE = 4  # as in a build's job
H100_GOALS = {"Kokoro": 1_000, "Kokoro and Whisper": 300}
# The most that each part may take. With the timings, they add up to less than eight minutes.
TEST_SECONDS, BUILD_SECONDS = 150, 120

Pass = Callable[[int], float]  # does the clips of a seed, and returns their seconds of audio


def run_tests(device: str, tiny: bool) -> bool:
    # The project's fixtures need packages that the machine may lack.
    command = [sys.executable, "-m", "pytest", "-q", "--noconftest", "-p", "no:cacheprovider", TESTS]
    environment = os.environ | {"BOSS_DATA_TEST_DEVICE": device} | ({"BOSS_DATA_TEST_TINY": "1"} if tiny else {})
    try:
        return subprocess.run(command, cwd=ROOT, env=environment, timeout=TEST_SECONDS, check=False).returncode == 0
    except subprocess.TimeoutExpired:
        print(f"The tests did not finish in {TEST_SECONDS} seconds.")
        return False


def synthesis(device: str, batch_size: int, clips: int, syllables: range) -> Pass:
    precision = devices.fastest_precision(device)
    network = Network.with_random_weights()
    synthesiser = Synthesiser(network, device, batch_size=batch_size, precision=precision, sample_rate=RATE)

    def run(seed: int) -> float:
        sounds = synthesiser.speak(random_models.utterances(clips, seed, syllables))
        return sum(len(sound.samples) for _, sound in sounds) / RATE

    return run


def recognition(whisper: tuple, transcribe: Callable, batch_size: int, clips: int, syllables: range) -> Pass:
    budget = Budget(batch_size, batch_size * 30 * RATE)

    def decode(batch: list[np.ndarray]) -> list[list[int]]:
        return transcribe(*whisper, batch, [], "zh", [1 + TOKENS_A_SECOND * len(clip) // RATE for clip in batch])

    def run(seed: int) -> float:
        rng = np.random.default_rng(seed)
        noise = [rng.standard_normal(length * RATE // 4, np.float32) / 10 for length in rng.choice(syllables, clips)]
        list(in_batches(decode, noise, [len(clip) for clip in noise], budget))
        return sum(len(clip) for clip in noise) / RATE

    return run


def speed(run: Pass, seconds: float) -> float:
    """Warm up, then time passes. Each has new lengths, as a build has, so no kernel is timed only on known shapes."""
    run(0)
    started, audio = time.perf_counter(), 0.0
    for seed in count(1):
        audio += run(seed)
        if (elapsed := time.perf_counter() - started) >= seconds:
            break
    return audio / elapsed


def passes(device: str, batch_sizes: list[int], tiny: bool) -> Iterator[tuple[str, int, Pass]]:
    model, extractor = random_models.whisper(**({"layers": 1, "heads": 1} if tiny else random_models.WHISPER_SMALL))
    whisper = model.to(device, getattr(torch, devices.fastest_precision(device))), extractor
    syllables = range(1, 3) if tiny else range(8, 29)
    for size in batch_sizes:
        clips = size if tiny else size * BATCHES_AT_ONCE
        yield "Kokoro", size, synthesis(device, size, clips, syllables)
        yield "Whisper", size, recognition(whisper, decoding.in_short_window, size, clips, syllables)
        yield "Whisper, full window", size, recognition(whisper, decoding.in_full_window, size, clips, syllables)


def time_models(device: str, batch_sizes: list[int], tiny: bool) -> None:
    print("\nOne process, with RANDOM WEIGHTS and without a build's checks and files:\n")
    print("| Model | Batch | Seconds of audio a second | Peak GB on the GPU |\n|---|---|---|---|")
    best: dict[str, float] = {}
    for name, size, run in passes(device, batch_sizes, tiny):
        if on_cuda := device.startswith("cuda"):
            torch.cuda.reset_peak_memory_stats(device)
        rate = speed(run, 0 if tiny else 6)
        best[name] = max(rate, best.get(name, 0))
        memory = f"{torch.cuda.max_memory_allocated(device) / 1e9:.1f}" if on_cuda else ""
        print(f"| {name} | {size} | {rate:.1f} | {memory} |", flush=True)
    best["Kokoro and Whisper"] = 1 / (1 / best["Kokoro"] + 1 / best["Whisper"])
    print()
    for name, goal in H100_GOALS.items():
        print(f"{name}: {best[name]:.1f} seconds of audio a second at best. The goal on an H100 is {goal:,}.")


def cached_models() -> Path | None:
    """Return the folder of converted models, if a build could run here without a download."""
    try:
        from huggingface_hub import try_to_load_from_cache

        import boss_data.pipeline.build  # noqa: F401
        from boss_data.qc.asr.checkpoint import DEFAULT_MODEL, DEFAULT_REVISION
        from boss_data.speech.kokoro.weights import Weights
    except ImportError:
        return None
    kokoro = Weights.of(None).converted
    has_whisper = try_to_load_from_cache(DEFAULT_MODEL, "model.safetensors", revision=DEFAULT_REVISION)
    return kokoro.parent if kokoro.exists() and has_whisper else None


def time_build(device: str, tiny: bool) -> bool:
    if (models := cached_models()) is None:
        print("\nNo whole build was timed, because boss-data's packages or its models are not on this machine.")
        return True
    from boss_data.manifests.manifest import MANIFEST, Manifest

    with TemporaryDirectory() as folder:
        Path(folder, "models").symlink_to(models)
        command = [sys.executable, "-m", "boss_data", "build", "dialect-chitchat", f"--device={device}"]
        command += [f"--out={folder}/set", *(["--limit=1", "--dialect=mandarin"] if tiny else [])]
        environment = os.environ | {"BOSS_DATA_CACHE": folder, "HF_HUB_OFFLINE": "1"}
        started = time.perf_counter()
        try:
            subprocess.run(command, cwd=ROOT, env=environment, timeout=BUILD_SECONDS, check=True)
        except subprocess.TimeoutExpired:
            print(f"\nThe whole build did not finish in {BUILD_SECONDS} seconds.")
            return True
        except subprocess.CalledProcessError:
            return False
        seconds = time.perf_counter() - started
        manifest = Manifest.model_validate_json(Path(folder, "set", MANIFEST).read_bytes())
    audio = sum(counted.seconds for counted in manifest.counts)
    print(
        f"\nA whole build with the real models, start-up included: {manifest.rows} rows in {seconds:.0f} seconds, "
        f"which is {audio / seconds:.1f} seconds of audio a second."
    )
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=[1, 16, 64])
    parser.add_argument("--tiny", action="store_true", help="a few short clips and a small Whisper, to try the script")
    options = parser.parse_args()
    transformers.logging.set_verbosity_error()
    try:
        device = devices.choose_device(options.device)
    except BossDataError as error:
        sys.exit(str(error))
    precision = devices.fastest_precision(device)
    print(f"On {devices.device_in_words(device)}, in {precision}, with torch {torch.__version__}.", flush=True)
    tests_passed = run_tests(device, options.tiny)
    # Before this process holds the GPU, which may admit only one.
    build_passed = time_build(device, options.tiny)
    time_models(device, options.batch_sizes, options.tiny)
    if not tests_passed or not build_passed:
        sys.exit("The tests or the build failed. See above.")


if __name__ == "__main__":
    main()
