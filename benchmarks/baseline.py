"""The classifier to beat: the shape of poojahira/gtsrb-pytorch's spatial-transformer network.

Its weights are random, since only its speed is measured.
"""

import sys
import time
import warnings

import torch
from torch import Tensor, nn
from torch.nn import functional

PARAMETERS = 855_487


class Baseline(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.locate = nn.Sequential(
            *(nn.Conv2d(3, 8, 7), nn.MaxPool2d(2), nn.ReLU()),
            *(nn.Conv2d(8, 10, 5), nn.MaxPool2d(2), nn.ReLU()),
            *(nn.Flatten(), nn.Linear(160, 32), nn.ReLU(), last := nn.Linear(32, 6)),
        )
        nn.init.zeros_(last.weight)
        last.bias.data = torch.eye(2, 3).flatten()
        stages = [
            (nn.Conv2d(a, b, k), nn.LeakyReLU(), nn.MaxPool2d(2), nn.BatchNorm2d(b), nn.Dropout2d())
            for a, b, k in [(3, 100, 5), (100, 150, 3), (150, 250, 3)]
        ]
        self.trunk = nn.Sequential(
            *(layer for stage in stages for layer in stage),
            *(nn.Flatten(), nn.Linear(1000, 350), nn.ReLU(), nn.Dropout(), nn.Linear(350, 43)),
        )
        assert sum(parameter.numel() for parameter in self.parameters()) == PARAMETERS

    def forward(self, x: Tensor) -> Tensor:
        grid = functional.affine_grid(self.locate(x).view(-1, 2, 3), x.shape, align_corners=False)
        return self.trunk(functional.grid_sample(x, grid, align_corners=False))


def training_rate(seconds: float) -> float:
    """Pictures a second. They lie ready in memory, which spares the baseline all loading."""
    network = Baseline()
    optimiser = torch.optim.Adam(network.parameters(), 1e-4)
    pictures, classes = torch.randn(50, 64, 3, 32, 32), torch.randint(43, (50, 64))
    ends = []
    while len(ends) < 20 or ends[-1] - ends[10] < seconds:
        batch = len(ends) % len(pictures)
        optimiser.zero_grad()
        functional.cross_entropy(network(pictures[batch]), classes[batch]).backward()
        optimiser.step()
        ends.append(time.perf_counter())
    return 64 * (len(ends) - 11) / (ends[-1] - ends[10])


def export(path: str) -> None:
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            Baseline().eval(),
            (torch.zeros(2, 3, 32, 32),),
            path,
            input_names=["pictures"],
            dynamic_axes={"pictures": {0: "batch"}},
            opset_version=20,
            dynamo=False,
        )


if __name__ == "__main__":
    export(sys.argv[1])
    print(training_rate(float(sys.argv[2])))
