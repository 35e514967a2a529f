"""What keeps a model's classes when more are added: its own early features of some examples.

They stand in for the training pictures, which the person who adds a class does not have.
"""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from signsight.errors import SignsightError, UsageError
from signsight.files import replacing
from signsight.runs.folder import MEMORY_NAME

_LAST_FROZEN = "relu5"
_LEVELS = 7


def halves(network: nn.Sequential) -> tuple[nn.Sequential, nn.Sequential]:
    """The layers of `deep` whose output is remembered, and those after them."""
    body = network.get_submodule("body")
    names, layers = zip(*body.named_children(), strict=True)
    cut = names.index(_LAST_FROZEN) + 1
    return nn.Sequential(network[0], *layers[:cut]), nn.Sequential(*layers[cut:])


@dataclass(frozen=True)
class Memory:
    levels: NDArray[np.uint8]
    """(n, channels, height, width), from 0 to 7. So few levels compress well."""
    steps: NDArray[np.float32]
    """(channels, 1, 1): what one level is worth."""

    @classmethod
    def of(cls, features: Tensor, steps: NDArray[np.float32] | None = None) -> Self:
        values = features.float().cpu().contiguous().numpy()
        if steps is None:
            steps = np.quantile(values, 0.998, axis=(0, 2, 3))[:, None, None] / _LEVELS + 1e-6
        return cls((values / steps).round().clip(0, _LEVELS).astype(np.uint8), np.float32(steps))  # type: ignore[arg-type]

    def features(self) -> Tensor:
        return torch.from_numpy(self.levels * self.steps)

    def extended(self, features: Tensor) -> Self:
        more = self.of(features, self.steps)
        return type(self)(np.concatenate([self.levels, more.levels]), self.steps)

    def write(self, folder: Path) -> None:
        flat = self.levels.reshape(len(self.levels), -1)
        pairs = np.pad(flat, ((0, 0), (0, flat.shape[1] % 2))).reshape(len(flat), -1, 2)
        with replacing(folder / MEMORY_NAME) as draft:
            packed = pairs[..., 0] << 4 | pairs[..., 1]
            np.savez_compressed(draft, packed=packed, shape=self.levels.shape, steps=self.steps)

    @classmethod
    def read(cls, folder: Path) -> Self:
        if not (path := folder / MEMORY_NAME).is_file():
            raise UsageError(
                f"{folder} remembers no examples, so adding classes would make it forget its own; "
                "add to 'shipped' or to a run made from it, or leave out --add"
            )
        try:
            with np.load(path) as stored:
                packed, shape, steps = stored["packed"], stored["shape"], stored["steps"]
            flat = np.stack([packed >> 4, packed & 15], 2).reshape(len(packed), -1)
            return cls(flat[:, : shape[1:].prod()].reshape(shape), steps)
        except (
            OSError,
            ValueError,
            KeyError,
            EOFError,
            RuntimeError,
            BadZipFile,
            zlib.error,
        ) as error:
            raise SignsightError(f"{path} is damaged: {error}") from None
