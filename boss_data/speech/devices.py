"""Choose where the models run."""

import torch

from boss_data.errors import UsageError


def choose_device(name: str) -> str:
    """Turn "auto", "cpu", "mps", "cuda" or "cuda:N" into a device that is present."""
    present = [
        *(["cuda"] if torch.cuda.is_available() else []),
        *(["mps"] if torch.backends.mps.is_available() else []),
        "cpu",
    ]
    present += [f"cuda:{index}" for index in range(torch.cuda.device_count() if "cuda" in present else 0)]
    if name == "auto":
        return present[0]
    if name not in present:
        raise UsageError(f'This machine has no device "{name}" that torch can use. It has {", ".join(present)}.')
    return name


def usual_batch_size(device: str) -> int:
    """On a CPU a batch gains nothing, and a clip's last bits would depend on its neighbours."""
    return 1 if device == "cpu" else 64


def describe_device(device: str) -> str:
    """Name the class of a device, whose members round alike."""
    return f"cpu-{torch.backends.cpu.get_cpu_capability().lower()}" if device == "cpu" else device.partition(":")[0]
