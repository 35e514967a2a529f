"""Pictures of no sign. A network that learns to favour no class on them can say "unknown"."""

import torch
from torch import Tensor
from torch.nn.functional import interpolate


def non_signs(batch: Tensor) -> Tensor:
    """One for each picture of an (n, 3, side, side) batch, all of one randomly chosen kind."""
    make = (_colour_field, _corner, _jigsaw)[_draw(0, 3)]
    with batch.device:
        made = make(batch)
    return interpolate(made, batch.shape[2:], mode="bilinear").clamp(0, 255)


def _draw(low: int, high: int) -> int:
    return int(torch.randint(low, high, (), device="cpu"))


def _colour_field(batch: Tensor) -> Tensor:
    """From one plain colour, through blotches and stripes, to noise."""
    count, _, side, _ = batch.shape
    cells = (1, 1, 2, 4, 8, side // 2, side)
    shape = cells[_draw(0, len(cells))], cells[_draw(0, len(cells))]
    saturation, contrast = torch.rand(2, count, 1, 1, 1)
    colour = torch.rand(count, 1, 1, 1).lerp(torch.rand(count, 3, 1, 1), saturation)
    pattern = torch.randn(count, 1, *shape).lerp(torch.randn(count, 3, *shape), saturation)
    return 255 * (1.2 * colour - 0.1 + 0.4 * contrast**2 * pattern)


def _corner(batch: Tensor) -> Tensor:
    """Real scenery, with at most the rim of a sign."""
    side = batch.shape[3]
    length = _draw(side // 6, side // 3)
    return batch.rot90(_draw(0, 4), (2, 3))[..., :length, :length]


def _jigsaw(batch: Tensor) -> Tensor:
    """The colours and edges of signs, without their shape."""
    count, _, side, _ = batch.shape
    across = _draw(4, 8)
    length = side // across
    tiles = batch.unfold(2, length, length).unfold(3, length, length)[:, :, :across, :across]
    tiles = tiles.flatten(2, 3)[:, :, torch.randperm(across**2)].unflatten(2, (across, across))
    return tiles.transpose(3, 4).reshape(count, 3, across * length, across * length)
