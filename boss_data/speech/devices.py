"""Choose where the models run."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from boss_data.errors import UsageError


@dataclass(frozen=True)
class Machine:
    gpus: int
    has_mps: bool
    cpu: str  # its widest vector instructions
    has_bfloat16: bool

    @classmethod
    def here(cls) -> "Machine":
        import torch

        gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0
        cpu, has_bfloat16 = torch.backends.cpu.get_cpu_capability(), torch.cpu.get_capabilities().get("avx512_bf16")
        return cls(gpus, torch.backends.mps.is_available(), cpu.lower(), bool(has_bfloat16))

    def kind(self, device: str) -> str:
        """Name what decides how it rounds, when asked for this device."""
        return "cuda" if self.gpus and device.lower() != "cpu" else f"cpu-{self.cpu}{'-bf16' * self.has_bfloat16}"


_elsewhere = ContextVar[Machine | None]("elsewhere", default=None)


def machine() -> Machine:
    """Give the one on which the models will run."""
    return _elsewhere.get() or Machine.here()


@contextmanager
def choosing_for(workers: Machine | None) -> Iterator[None]:
    token = _elsewhere.set(workers)
    try:
        yield
    finally:
        _elsewhere.reset(token)


def choose_device(typed: str) -> str:
    """Turn "auto", "cpu", "mps", "cuda" or "cuda:N" into a device that is present."""
    found, name = machine(), typed.lower()
    present = [*["cuda"] * bool(found.gpus), *["mps"] * found.has_mps, "cpu"]
    present += [f"cuda:{index}" for index in range(found.gpus)]
    if name == "auto":
        return present[0]
    if name not in present:
        place = "The cluster's worker" if _elsewhere.get() else "This machine"
        raise UsageError(f'{place} has no device "{name}" that torch can use. It has {", ".join(present)}.')
    return name


def usual_batch_size(device: str) -> int:
    """On a CPU a batch gains nothing, and a clip's last bits would depend on its neighbours."""
    return 1 if device == "cpu" else 64


def fastest_precision(device: str) -> str:
    if device == "cpu":
        return "bfloat16" if machine().has_bfloat16 else "float32"
    return "float16" if device.startswith("cuda") else "float32"


def describe_device(device: str) -> str:
    """Name the class of a device, whose members round alike."""
    return f"cpu-{machine().cpu}" if device == "cpu" else device.partition(":")[0]
