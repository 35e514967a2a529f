"""Choose the device and the precision, and set the process up for speed."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch

from signsight.errors import UsageError


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16)

    @property
    def precision(self) -> str:
        return str(self.dtype).removeprefix("torch.")


@contextmanager
def use_hardware(name: str = "auto") -> Iterator[Hardware]:
    """`name` is auto, cpu, mps, cuda or cuda:N."""
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    present = ["cuda"] * bool(gpus) + ["mps"] * torch.backends.mps.is_available() + ["cpu", *gpus]
    if name not in ["auto", *present]:
        raise UsageError(f"no device {name!r} here; the choices are auto, {', '.join(present)}")
    device = torch.device(present[0] if name == "auto" else name)
    torch.backends.cudnn.deterministic = True
    _keep_freed_memory()
    # As the loss nears zero, gradients turn denormal, and a CPU computes those very slowly.
    torch.set_flush_denormal(True)
    try:
        with torch.random.fork_rng(devices=[]):
            yield Hardware(device, torch.bfloat16 if _has_bfloat16(device) else torch.float32)
    finally:
        torch.set_flush_denormal(False)


def sent(tensor: torch.Tensor, device: torch.device | None) -> torch.Tensor:
    """From the CPU to a device. A plain copy would wait until CUDA has done all earlier work."""
    if device and device.type == "cuda":
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


def _has_bfloat16(device: torch.device) -> bool:
    """Natively, that is: emulated bfloat16 is several times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def _keep_freed_memory() -> None:
    """Each step frees and allocates the same large buffers. Left alone, glibc hands them back to
    the kernel, which then has to fault in and zero every page again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        for option in (trim_threshold, mmap_threshold):
            ctypes.CDLL(None).mallopt(option, 2**30)
