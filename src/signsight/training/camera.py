"""Augmentations of light, lens and sensor, on (n, 3, side, side) floats from 0 to 255."""

from collections.abc import Callable
from functools import wraps

import torch
from torch import Tensor
from torch.nn import functional

from signsight.training.hardware import sent

Change = Callable[[Tensor, float], Tensor]


def either_way(limit: float, *shape: int) -> Tensor:
    return (torch.rand(shape) * 2 - 1) * limit


def _chosen(batch: Tensor, share: float) -> Tensor:
    # What decides a shape is drawn on the CPU, here and below. Asking a GPU would stall it.
    return sent((torch.rand(len(batch), device="cpu") < share).nonzero()[:, 0], batch.device)


def _on_a_share(change: Callable[[Tensor], Tensor]) -> Change:
    @wraps(change)
    def changed(batch: Tensor, share: float) -> Tensor:
        chosen = _chosen(batch, share)
        return batch.index_copy(0, chosen, change(batch[chosen])) if len(chosen) else batch

    return changed


def _up_to(limit: float, batch: Tensor) -> Tensor:
    return torch.rand(len(batch), 1, 1, 1) * limit


def _smeared(batch: Tensor, kernel: Tensor) -> Tensor:
    padded = functional.pad(batch, (len(kernel) // 2,) * 4, "replicate")
    return functional.conv2d(padded, (kernel / kernel.sum()).expand(3, 1, -1, -1), groups=3)


def _blur(batch: Tensor, share: float) -> Tensor:
    """Lower the resolution, unequally in x and y as motion does."""
    side = batch.shape[3]
    height, width = torch.randint(side * 3 // 8, side * 3 // 4, (2,), device="cpu").tolist()
    chosen = _chosen(batch, share)
    if not len(chosen):
        return batch
    small = functional.interpolate(batch[chosen], (height, width), mode="bilinear", antialias=True)
    return batch.index_copy(0, chosen, functional.interpolate(small, side, mode="bilinear"))


def _shadow(batch: Tensor, deviation: float) -> Tensor:
    light = (torch.randn(len(batch), 1, 4, 4) * deviation).exp()
    return batch * functional.interpolate(light, batch.shape[3], mode="bilinear")


def _tint(batch: Tensor, limit: float) -> Tensor:
    return batch * either_way(limit, len(batch), 3, 1, 1).exp()


def _exposure(batch: Tensor, limit: float) -> Tensor:
    return batch * either_way(limit, len(batch), 1, 1, 1).exp()


def _brightness(batch: Tensor, share: float) -> Tensor:
    return batch + either_way(255 * share, len(batch), 1, 1, 1)


def _full_range(batch: Tensor, slack: float) -> Tensor:
    """Brighten until the brightest value is white, less up to `slack` of gain."""
    gain = 255 / batch.amax((1, 2, 3), keepdim=True).clamp(min=1)
    return batch * (gain - torch.rand_like(gain) * slack)


def _occlusion(batch: Tensor, share: float) -> Tensor:
    """Cover a rectangle, up to half the side long, with a plain colour."""
    count, _, side, _ = batch.shape
    distances = (torch.arange(side) / side - torch.rand(2, count, 1, 1)).abs()
    rows, columns = distances < torch.rand(2, count, 1, 1) / 4
    covered = rows[..., None] & columns[:, :, None] & (torch.rand(count, 1, 1, 1) < share)
    colour = batch.mean((2, 3), keepdim=True) * either_way(1, count, 1, 1, 1).exp()
    return torch.where(covered, colour, batch)


@_on_a_share
def _motion(batch: Tensor) -> Tensor:
    """A streak of up to seven pixels, in any direction."""
    angle, reach = torch.rand(()) * torch.pi, 1 + 2.5 * torch.rand(())
    y, x = torch.arange(-3, 4)[:, None], torch.arange(-3, 4)
    along, across = x * angle.cos() + y * angle.sin(), y * angle.cos() - x * angle.sin()
    return _smeared(batch, (1 - across.abs()).clamp(0, 1) * (reach - along.abs()).clamp(0, 1))


@_on_a_share
def _sharpen(batch: Tensor) -> Tensor:
    """As phones do. It also gives back the crispness that warping takes."""
    return batch.lerp(_smeared(batch, torch.ones(3, 3)), -_up_to(1.5, batch)).clamp(0, 255)


@_on_a_share
def _dapple(batch: Tensor) -> Tensor:
    """The hard shadows of leaves and posts."""
    cells = torch.randint(2, 10, (2,), device="cpu").tolist()
    field = functional.interpolate(
        torch.randn(len(batch), 1, *cells), batch.shape[3], mode="bicubic"
    )
    return batch * (1 - _up_to(0.75, batch) * (5 * field).sigmoid())


@_on_a_share
def _glare(batch: Tensor) -> Tensor:
    """Overexposure, in which white bleeds into thin dark strokes."""
    bled = batch.lerp(_smeared(batch, torch.ones(5, 5)), _up_to(0.4, batch))
    side = batch.shape[3]
    white = bled[..., side // 3 : -side // 3, side // 3 : -side // 3].amax((1, 2, 3), keepdim=True)
    return (bled * (255 + _up_to(300, batch)) / white.clamp(min=20)).clamp(max=255)


def _saturation(batch: Tensor, limit: float) -> Tensor:
    # Squaring keeps most pictures near their own colours, and lets a few lose them all.
    change = either_way(1, len(batch), 1, 1, 1)
    return batch.lerp(batch.mean(1, keepdim=True), (change * change.abs() * limit).clamp(min=-0.6))


@_on_a_share
def _gamma(batch: Tensor) -> Tensor:
    return 255 * (batch.clamp(min=0.5) / 255) ** either_way(0.5, len(batch), 1, 1, 1).exp()


@_on_a_share
def _noise(batch: Tensor) -> Tensor:
    side = batch.shape[3]
    cells = int(torch.randint(side // 2, side + 1, (), device="cpu"))
    grain = torch.randn(len(batch), 3, cells, cells)
    strength = _up_to(0.7, batch) * batch.mean((1, 2, 3), keepdim=True).clamp(min=1).sqrt()
    return batch + functional.interpolate(grain, side, mode="bilinear") * strength


CHANGES: dict[str, Change] = {
    "dapple": _dapple,
    "motion": _motion,
    "sharpen": _sharpen,
    "blur": _blur,
    "shadow": _shadow,
    "saturation": _saturation,
    "tint": _tint,
    "exposure": _exposure,
    "glare": _glare,
    "gamma": _gamma,
    "brightness": _brightness,
    "full_range": _full_range,
    "occlusion": _occlusion,
    "noise": _noise,
}
