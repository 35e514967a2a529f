"""Which pixels decided: cover a patch at a time, and see how far the answer's odds fall."""

import numpy as np
from numpy.typing import NDArray

from signsight.images import Pixels
from signsight.recognition.classifier import Classifier


def heat_map(classifier: Classifier, picture: Pixels) -> NDArray[np.float64]:
    """(size, size, 3) in, (size, size) out: 1 where covering hurts most, 0 where it does not."""
    size = len(picture)
    centres = np.linspace(0, size - 1, 16)
    near = np.abs(np.arange(size) - centres[:, None]) <= size / 10
    masks = (near[:, None, :, None] & near[None, :, None, :]).reshape(-1, size, size)
    covered = np.where(masks[..., None], picture.mean((0, 1)).astype(np.uint8), picture)
    rows = classifier.probabilities(np.concatenate([picture[None], covered])).astype(float) + 1e-30
    # Odds, not the probability, which stays at 1.0 until most of a clear sign is gone.
    answer = rows[0].argmax()
    # The model's "none of these" is what a row lacks of 1, which float32 holds only so finely.
    rest = np.delete(rows, answer, axis=1).sum(1) + (1 - rows.sum(1) - 1e-6).clip(min=1e-30)
    log_odds = np.log(rows[:, answer] / rest)
    heat = (np.tensordot(log_odds[0] - log_odds[1:], masks, 1) / masks.sum(0)).clip(min=0)
    return heat / (heat.max() or 1)
