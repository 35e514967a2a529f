"""Preprocessing, as the first layer of every network, so that it travels in the model file."""

import torch
from torch import Tensor, nn

from signsight.runs.recipe import Input

# (x - offset) / scale
_FIXED = {
    "unit": ([0.0], [255.0]),
    "signed": ([127.5], [127.5]),
    "centred": ([128.0], [128.0]),
    "imagenet": ([123.675, 116.28, 103.53], [58.395, 57.12, 57.375]),
}


class Normalise(nn.Module):
    offset: Tensor
    scale: Tensor
    luma: Tensor

    def __init__(self, settings: Input) -> None:
        super().__init__()
        self.settings = settings
        offset, scale = _FIXED.get(settings.normalisation, ([0.0], [1.0]))
        for name, values in {
            "offset": offset,
            "scale": scale,
            "luma": [0.299, 0.587, 0.114],
        }.items():
            self.register_buffer(name, torch.tensor(values).view(1, -1, 1, 1), persistent=False)

    def forward(self, pictures: Tensor) -> Tensor:
        """(n, 3, h, w) from 0 to 255 in, (n, 3 or 1, h, w) out."""
        x, kind = pictures, self.settings.normalisation
        if kind in _FIXED:
            x = (x - self.offset) / self.scale
        elif kind == "root":  # Nearly as kind to dark signs as the logarithm, and far quicker.
            x = x.sqrt() - 10
        if self.settings.colour == "grey":
            x = (x * self.luma).sum(1, keepdim=True)
        if kind.endswith("standardised"):
            # The logarithm turns exposure into an offset, which the mean then removes.
            x = (x + 4).log() if kind == "log-standardised" else x / 255
            x = x - x.mean((1, 2, 3), keepdim=True)
            x = x * ((x * x).mean((1, 2, 3), keepdim=True) + 1e-4).rsqrt()
        return x.contiguous(memory_format=torch.channels_last)
