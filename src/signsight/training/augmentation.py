"""Random changes to whole batches. A batch is (n, 3, side, side) floats from 0 to 255."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from signsight.catalog import Label
from signsight.images import Pixels
from signsight.runs.recipe import Augmentation
from signsight.training.camera import CHANGES, either_way
from signsight.training.hardware import sent


def to_batch(pictures: Pixels, device: torch.device | None = None) -> Tensor:
    """From (n, side, side, 3) bytes."""
    return sent(torch.tensor(pictures), device).permute(0, 3, 1, 2).float()


def to_pixels(batch: Tensor) -> Pixels:
    return batch.permute(0, 2, 3, 1).round().byte().contiguous().cpu().numpy()


def effects(settings: Augmentation) -> dict[str, Augmentation]:
    """Each effect that is switched on, as settings that apply it alone."""
    chosen = settings.model_dump(exclude_defaults=True, exclude={"applies_to"})
    return {name: Augmentation(**{name: strength}) for name, strength in chosen.items()}


def augment(
    batch: Tensor, class_ids: Tensor, settings: Augmentation, labels: Sequence[Label]
) -> tuple[Tensor, Tensor]:
    """The changed pictures and their classes, which mirroring can change too."""
    active = settings.model_dump(exclude_defaults=True)
    mirrors = torch.tensor([-1 if label.mirror is None else label.mirror for label in labels])
    with batch.device:
        if settings.mirror:
            mirrored = sent(mirrors, batch.device)[class_ids]
            flip = (torch.rand(len(batch)) < settings.mirror) & (mirrored >= 0)
            batch = torch.where(flip.view(-1, 1, 1, 1), batch.flip(3), batch)
            class_ids = torch.where(flip, mirrored, class_ids)
        if warps := [warp(batch, active[name]) for name, warp in _WARPS.items() if name in active]:
            batch = _resample(batch, warps)
    return rephotograph(batch, settings), class_ids


def rephotograph(batch: Tensor, settings: Augmentation) -> Tensor:
    """Only the effects that leave everything in its place."""
    active = settings.model_dump(exclude_defaults=True)
    with batch.device:
        for name, change in CHANGES.items():
            if name in active:
                batch = change(batch, active[name])
    return batch.clamp(0, 255)


# A warp gives (n, 3, 3) matrices that map output to input positions, both from -1 to 1. They are
# multiplied, so a picture is resampled, and thereby softened, only once.


def _matrices(batch: Tensor, entries: dict[tuple[int, int], Tensor]) -> Tensor:
    matrices = torch.eye(3).repeat(len(batch), 1, 1)
    for (row, column), values in entries.items():
        matrices[:, row, column] = values
    return matrices


def _rotation(batch: Tensor, degrees: float) -> Tensor:
    angle = either_way(degrees, len(batch)).deg2rad()
    cos, sin = angle.cos(), angle.sin()
    return _matrices(batch, {(0, 0): cos, (0, 1): -sin, (1, 0): sin, (1, 1): cos})


def _scale(batch: Tensor, limit: float) -> Tensor:
    return _matrices(batch, {(2, 2): either_way(limit, len(batch)).exp()})


def _stretch(batch: Tensor, limit: float) -> Tensor:
    factor = either_way(limit, len(batch)).exp()
    return _matrices(batch, {(0, 0): factor, (1, 1): 1 / factor})


def _shift(batch: Tensor, share: float) -> Tensor:
    x, y = either_way(2 * share, 2, len(batch))
    return _matrices(batch, {(0, 2): x, (1, 2): y})


def _affine(batch: Tensor, share: float) -> Tensor:
    anchors = torch.tensor([[-0.5, 0.5, -0.5], [-0.5, -0.5, 0.5], [1, 1, 1]])
    moved = anchors + functional.pad(either_way(2 * share, len(batch), 2, 3), (0, 0, 0, 1))
    return moved @ anchors.inverse()


def _perspective(batch: Tensor, limit: float) -> Tensor:
    x, y = either_way(limit, 2, len(batch))
    return _matrices(batch, {(2, 0): x, (2, 1): y})


def _inset(batch: Tensor, pixels: tuple[int, int]) -> Tensor:
    zoom = 1 - 2 * torch.randint(pixels[0], pixels[1] + 1, (len(batch),)) / batch.shape[3]
    return _matrices(batch, {(0, 0): zoom, (1, 1): zoom})


def _resample(batch: Tensor, warps: list[Tensor]) -> Tensor:
    count, _, side, _ = batch.shape
    centres = (torch.arange(side) * 2 + 1) / side - 1
    points = torch.stack(
        [centres.repeat(side), centres.repeat_interleave(side), torch.ones(side**2)]
    )
    matrices = warps[0]
    for warp in warps[1:]:
        matrices = matrices @ warp
    mapped = (matrices.view(-1, 3) @ points).view(count, 3, side, side)
    # Clamping repeats the border, as padding_mode="border" would where a device supports it.
    grid = (mapped[:, :2] / mapped[:, 2:]).clamp(1 / side - 1, 1 - 1 / side)
    return functional.grid_sample(batch, grid.permute(0, 2, 3, 1), align_corners=False)


_WARPS: dict[str, Callable[[Tensor, Any], Tensor]] = {
    "shift": _shift,
    "rotation": _rotation,
    "scale": _scale,
    "stretch": _stretch,
    "affine": _affine,
    "perspective": _perspective,
    "inset": _inset,
}
