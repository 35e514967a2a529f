"""A folder's pictures through Pillow, PyTorch and the baseline, as a newcomer would write it."""

import sys
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from benchmarks.baseline import Baseline

if __name__ == "__main__":
    network, paths = Baseline().eval(), sorted(Path(sys.argv[1]).iterdir())
    for start in range(0, len(paths), 64):
        batch = paths[start : start + 64]
        pictures = [Image.open(p).convert("RGB").resize((32, 32), Image.BILINEAR) for p in batch]
        with torch.inference_mode():
            logits = network(torch.from_numpy(np.stack(pictures)).permute(0, 3, 1, 2) / 255)
        for path, answer in zip(batch, logits.argmax(1).tolist(), strict=True):
            print(path, answer)
