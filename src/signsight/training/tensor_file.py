"""Tensors on disk, as safetensors: a format that cannot carry code."""

from pathlib import Path

import safetensors
import safetensors.torch
from torch import Tensor

from signsight.errors import SignsightError
from signsight.files import replacing


def write_tensors(path: Path, tensors: dict[str, Tensor], **metadata: str) -> None:
    plain = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
    with replacing(path) as draft:
        draft.write_bytes(safetensors.torch.save(plain, metadata or None))


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
    try:
        with safetensors.safe_open(path, "pt") as file:
            names = file.keys()
            return {name: file.get_tensor(name).clone() for name in names}, file.metadata()
    except (safetensors.SafetensorError, OSError) as error:
        raise SignsightError(f"{path} cannot be read: {error}") from None
