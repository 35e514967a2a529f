"""Trained runs whose answers another network learns to give."""

import zlib
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import interpolate

from signsight.catalog import Label, places_among
from signsight.errors import UsageError, first_few
from signsight.runs.folder import Run
from signsight.training.hardware import Hardware
from signsight.training.networks import trained_network


class Teacher:
    def __init__(
        self, run: Run, labels: Sequence[Label], rejects: bool, hardware: Hardware
    ) -> None:
        """`labels` and `rejects` are the student's."""
        if run.recipe.detects:
            raise UsageError(f"{run.folder} is a detector, and a teacher must be a classifier")
        places = places_among(run.summary.labels, labels)
        if lacking := [x.name for x, place in zip(labels, places, strict=True) if place < 0]:
            raise UsageError(
                f"the teacher {run.folder} does not know {first_few(lacking)}; "
                "it needs every class of the new model"
            )
        if rejects and not run.recipe.network.rejects:
            raise UsageError(f"the teacher {run.folder} needs network.rejects, as this recipe has")
        network = trained_network(run)
        self.digest = zlib.crc32(
            b"".join(p.numpy().tobytes() for p in network.state_dict().values())
        )
        self._network, self._hardware = network.to(hardware.device), hardware
        self._places = torch.tensor(places, device=hardware.device)
        self._size, self._rejects = run.recipe.input.size, rejects

    @torch.no_grad()
    def answers(self, batch: Tensor) -> Tensor:
        """(n, 3, side, side) in, and probabilities of the student's (n, classes) out."""
        if batch.shape[3] != self._size:
            batch = interpolate(batch, self._size, mode="bilinear", antialias=True)
        with self._hardware.autocast():
            logits = self._network(batch).float()
        if not self._rejects:
            return logits[:, self._places].softmax(1)
        # What only the teacher has a class for, the student rejects.
        known = logits.softmax(1)[:, self._places]
        return torch.cat([known, (1 - known.sum(1, keepdim=True)).clamp(min=0)], 1)
