"""Look inside a recipe or a trained run. Arrays come out, so that callers need no PyTorch."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from signsight.datasets.dataset import Dataset
from signsight.images import Pixels
from signsight.runs.folder import Run
from signsight.runs.recipe import Input, Recipe
from signsight.training import sampling
from signsight.training.augmentation import augment, effects, to_batch, to_pixels
from signsight.training.networks import trained_network
from signsight.training.networks.normalise import Normalise

_SHARES = {"mirror", "blur", "occlusion", "motion", "sharpen", "dapple", "glare", "gamma", "noise"}
_MAPPED = tuple(f"torch.nn.modules.{kind}" for kind in ("conv", "activation", "pooling"))


@dataclass(frozen=True)
class Layer:
    name: str
    kind: str
    shape: tuple[int, ...]
    """Of one picture's output: height, width and channels, or a length."""
    parameters: int


@dataclass(frozen=True)
class Trace:
    layers: tuple[Layer, ...]
    parameters: int
    feature_maps: dict[str, NDArray[np.float32]]
    """(channels, height, width) after each convolution, activation and pooling."""


def trace(run: Run, picture: Pixels) -> Trace:
    """Follow one (size, size, 3) picture through the run's network."""
    network = trained_network(run)
    layers, maps = [], {}

    def record(name: str, module: nn.Module, _inputs: object, output: Tensor) -> None:
        shape = (
            (*output.shape[2:], output.shape[1]) if output.ndim == 4 else tuple(output.shape[1:])
        )
        parameters = sum(parameter.numel() for parameter in module.parameters())
        layers.append(Layer(name, _describe(module), shape, parameters))
        if output.ndim == 4 and any(c.__module__ in _MAPPED for c in type(module).__mro__):
            maps[name] = output[0].numpy().copy()  # The next layer may work in place.

    for name, module in network.named_modules():
        is_leaf = not any(module.children()) or any(True for _ in module.parameters(recurse=False))
        if is_leaf and not isinstance(module, nn.Identity):
            module.register_forward_hook(partial(record, name.removeprefix("body.")))
    with torch.no_grad():
        network.eval()(to_batch(picture[None]))
    return Trace(tuple(layers), sum(p.numel() for p in network.parameters()), maps)


def _describe(module: nn.Module) -> str:
    kind = type(module).__name__.removesuffix("2d")
    if isinstance(module, nn.Conv2d | nn.MaxPool2d):
        kernel, stride = (np.ravel(value)[0] for value in (module.kernel_size, module.stride))
        return f"{kind} {kernel}x{kernel}" + (f", stride {stride}" if stride > 1 else "")
    return f"{kind} {module.p}" if isinstance(module, nn.Dropout) else kind


def pixel_moments(pictures: Pixels, settings: Input | None) -> tuple[float, float]:
    """Mean and deviation of (n, size, size, 3) pictures, as stored or after normalisation."""
    normalise = Normalise(settings) if settings else nn.Identity()
    sums = np.zeros(2)
    for start in range(0, len(pictures), 256):
        values = normalise(to_batch(pictures[start : start + 256]))
        sums += np.array([values.mean().item(), values.square().mean().item()]) * len(values)
    mean, square = sums / len(pictures)
    return float(mean), float(np.sqrt(max(0, square - mean**2)))


def preview(dataset: Dataset, recipe: Recipe, indices: NDArray[np.int64]) -> dict[str, Pixels]:
    """Some training pictures as they are, under each effect of the recipe, and normalised."""
    chosen = dataset.split("train").select(indices)
    batch, class_ids = to_batch(chosen.pictures), torch.from_numpy(chosen.class_ids)
    variants = effects(recipe.augmentation)
    # Effects that hit only a share of the pictures are shown on all of them.
    for name in variants.keys() & _SHARES:
        variants[name] = variants[name].model_copy(update={name: 1})
    if len(variants) > 1 and recipe.augmentation.applies_to == "all":
        variants["all together"] = recipe.augmentation
    rows = {"original": chosen.pictures}
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(recipe.seed)
        for name, settings in variants.items():
            rows[name] = to_pixels(augment(batch, class_ids, settings, dataset.labels)[0])
    seen = Normalise(recipe.input)(batch).expand(-1, 3, -1, -1)
    rows["normalised"] = to_pixels((seen - seen.min()) / (seen.max() - seen.min() + 1e-9) * 255)
    return rows


def balanced_counts(dataset: Dataset, recipe: Recipe) -> list[int]:
    """How many pictures of each class one epoch shows."""
    _, class_ids = sampling.filled(dataset, recipe.override({"augmentation.applies_to": "all"}))
    showings = sampling.showings(class_ids, recipe.data)
    return np.bincount(class_ids, showings, len(dataset.labels)).round().astype(int).tolist()
