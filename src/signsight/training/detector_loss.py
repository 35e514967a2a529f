"""How far a detector's cells are from the marked signs."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from signsight.datasets.synthetic.streets import Street
from signsight.recognition.detector import SIZES, STRIDE
from signsight.training.networks.detector import decoded


def measure(cells: Tensor, parts: Sequence[Street]) -> Tensor:
    """The summed loss, the signs found with a fitting box, and the signs to find."""
    with cells.device:
        return _measure(cells, *_padded(parts))


def _padded(parts: Sequence[Street]) -> tuple[Tensor, Tensor]:
    """(n, most, 4) boxes, and (n, most) that tells the marked from the doubtful and padding."""
    most = max(1, *(len(part.signs) + len(part.doubtful) for part in parts))
    padded = np.tile(np.array([-999, -999, -998, -998], np.float32), (len(parts), most, 1))
    for row, part in zip(padded, parts, strict=True):
        row[: len(part.signs) + len(part.doubtful)] = np.concatenate([part.signs, part.doubtful])
    counts = torch.tensor([len(part.signs) for part in parts])
    return torch.tensor(padded), torch.arange(most) < counts[:, None]


def _measure(cells: Tensor, corners: Tensor, marked: Tensor) -> Tensor:
    side = cells.shape[1] * STRIDE
    line = torch.arange(STRIDE / 2, side, STRIDE)
    grid = torch.stack(torch.meshgrid(line, line, indexing="xy"), 2).view(1, -1, 1, 2)
    centre, size = (corners[..., :2] + corners[..., 2:]) / 2, corners[..., 2:] - corners[..., :2]
    length = size.amax(2)
    visible = (corners[..., 2:].clamp(0, side) - corners[..., :2].clamp(0, side)).prod(2)
    wanted = (
        marked
        & (length >= SIZES[0] - 1)
        & (length <= SIZES[1] + 4)
        & (visible > 0.7 * size.prod(2))
    )
    # (n, cells, boxes): up to 1 a cell is the sign's own. Up to 2.2 it may answer either way.
    away = ((grid - centre[:, None]).abs() / (size[:, None] / 5).clamp(min=0.55 * STRIDE)).amax(3)
    away = away.masked_fill(length[:, None] > 1.5 * SIZES[1], torch.inf)
    distance, owner = away.min(2)
    is_wanted = wanted.gather(1, owner)
    positive, near = (distance <= 1) & is_wanted, distance <= 2.2
    pick = owner[..., None].expand(-1, -1, 2)
    true_centre, true_size = centre.gather(1, pick), size.gather(1, pick).clamp(min=1)
    cells = cells.flatten(1, 2)
    # Large signs own more cells than small ones, and should not count for more.
    weight = (32 / true_size.amax(2)).clamp(max=2)
    score_loss = binary_cross_entropy_with_logits(
        cells[..., 0], positive.float(), torch.where(positive, weight, ~near), reduction="sum"
    )
    boxed = decoded(cells[:, None])[:, 0]
    miss = ((grid[:, :, 0] + boxed[..., 1:3] - true_centre).abs() / true_size).sum(2)
    miss = miss + 0.5 * (cells[..., 3:] - (true_size / 32).log()).abs().sum(2)
    box_loss = (miss * weight * torch.where(positive, 3, 0.5 * (near & is_wanted))).sum()
    hits = positive & (boxed[..., 0] > 0.5) & (miss < 0.35)
    found = torch.zeros_like(length).scatter_add(1, owner, hits.float()) > 0
    return torch.stack([score_loss + box_loss, found.sum(), wanted.sum()])
