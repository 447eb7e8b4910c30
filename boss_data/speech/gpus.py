"""Find the GPUs that torch can really use, and explain those that it cannot."""

import csv
import json
import os
import subprocess
import sys
import warnings
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

# A worker also reads texts, encodes, checks and writes to the cache. Meanwhile, the others keep the GPU busy.
WORKERS_PER_GPU = 4
GPU_BYTES_PER_WORKER = 8_000_000_000
PROBE = Path(__file__).with_name("gpu_probe.py")
PROBE_SECONDS = 300
# The builds of torch for CUDA 13 need this compute capability (Turing) and this driver.
OLDEST_CAPABILITY, OLDEST_DRIVER = 7.5, 580


@dataclass(frozen=True)
class Gpu:
    index: int  # among those that are visible
    name: str
    workers: int  # how many may share it


@dataclass(frozen=True)
class GpuSurvey:
    usable: tuple[Gpu, ...] = ()
    problem: str | None = None  # why a GPU that is present is not used, and what to do


@dataclass(frozen=True)
class _Card:
    """A GPU as NVIDIA's driver lists it. Each value may be "[N/A]"."""

    name: str
    driver: str
    capability: str
    mode: str


@cache
def survey_gpus() -> GpuSurvey:
    import torch

    with warnings.catch_warnings(action="ignore"):  # the probe gives the same reason
        count = torch.cuda.device_count()
    cards = _nvidia_cards()
    if not cards and not count:
        return GpuSurvey()
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) in ("", "-1"):
        return GpuSurvey(problem=f'The GPU is not used, because CUDA_VISIBLE_DEVICES is "{visible}".')

    outcomes = _probe()
    # Clusters often set a GPU to admit only one process.
    most_workers = 1 if any(card.mode.startswith("Exclusive") for card in cards) else WORKERS_PER_GPU
    usable = tuple(
        Gpu(found["index"], found["name"], max(1, min(most_workers, found["free_bytes"] // GPU_BYTES_PER_WORKER)))
        for found in outcomes
        if "error" not in found
    )
    failed = next((found for found in outcomes if "error" in found), None)
    return GpuSurvey(usable, _explain(failed, cards) if failed else None)


def _nvidia_cards() -> list[_Card]:
    command = ["nvidia-smi", "--query-gpu=name,driver_version,compute_cap,compute_mode", "--format=csv,noheader"]
    try:
        listed = subprocess.run(command, capture_output=True, text=True, timeout=PROBE_SECONDS, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        # The tool may be missing from a container, or may fail after a driver update, though the GPU is there.
        has_device = any(Path("/dev").glob("nvidia[0-9]*"))
        return [_Card("NVIDIA GPU", "[N/A]", "[N/A]", "[N/A]")] if has_device else []
    return [_Card(*row) for row in csv.reader(listed.splitlines(), skipinitialspace=True) if len(row) == 4]


def _probe() -> list[dict[str, Any]]:
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    try:
        printed = subprocess.run(
            [sys.executable, "-P", PROBE], capture_output=True, env=environment, timeout=PROBE_SECONDS, check=True
        ).stdout
    except subprocess.SubprocessError:
        return [{"name": "cuda:0", "error": "a test calculation crashed or did not finish"}]
    return list(json.loads(printed.splitlines()[-1]))


def _explain(failed: dict[str, Any], cards: list[_Card]) -> str:
    import torch

    card = next((card for card in cards if card.name == failed["name"]), cards[0] if cards else None)
    opening = f"torch {torch.__version__} cannot use the {card.name if card else 'GPU'}"
    needs_cuda_13 = int((torch.version.cuda or "0").partition(".")[0]) >= 13
    is_old_card = card is not None and _is_below(card.capability, OLDEST_CAPABILITY)
    if card and not torch.version.cuda:
        cause = "this torch was built without CUDA"
    elif card and needs_cuda_13 and is_old_card:
        cause = f"the GPU has compute capability {card.capability}, and this torch needs {OLDEST_CAPABILITY} or later"
    elif card and needs_cuda_13 and _is_below(card.driver.partition(".")[0], OLDEST_DRIVER):
        cause = f"the NVIDIA driver is version {card.driver}, and this torch needs {OLDEST_DRIVER} or later"
    else:
        return (
            f"{opening}: {failed['error'].rstrip('.')}. Check with nvidia-smi that the driver works and that the GPU "
            f"is free. If it is, install a torch that suits it: {_install_command('auto')}"
        )
    command = _install_command("cu126" if is_old_card else "auto")
    return f"{opening}, because {cause}. To install a torch that can use it, run: {command}"


def _is_below(version: str, oldest: float) -> bool:
    return version.replace(".", "").isdecimal() and float(version) < oldest


def _install_command(backend: str) -> str:
    """torchaudio fails to load beside a torch for another CUDA, so they are replaced together."""
    launcher = os.environ.get("BOSS_DATA_LAUNCHER", "")
    packages = "--reinstall-package torch --reinstall-package torchaudio torch torchaudio"
    return f"{launcher} uv pip install --torch-backend {backend} {packages}".lstrip()
