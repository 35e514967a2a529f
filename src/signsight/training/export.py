"""`export`: a run as a float or int8 model file, checked against the trained network."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn

from signsight.errors import SignsightError, UsageError
from signsight.files import PathLike, replacing
from signsight.images import Pixels
from signsight.recognition.model_file import ModelInfo
from signsight.recognition.session import open_model
from signsight.runs.folder import Run, open_run
from signsight.training import graphs
from signsight.training.export_examples import export_examples
from signsight.training.networks import trained_network

_LEAST_AGREEMENT = 0.97
_FLOAT_TOLERANCE = 1e-3


@dataclass(frozen=True)
class Export:
    path: Path
    kind: str
    int8: bool
    bytes: int
    pictures: int
    """How many the file and the trained network were compared on."""
    agreement: float
    """The share of the network's clear answers that the file gives too."""
    largest_difference: float
    """Between a probability of the file's and the network's."""


def export(
    run: PathLike, *, out: PathLike, int8: bool = False, data: PathLike | None = None
) -> Export:
    """Write a run, `shipped` or `shipped-detector` as one ONNX file.

    The pictures that set the int8 ranges and check the file come from `data`, else from the run's
    own data set if that is still there, else they are rendered.
    """
    opened, path = open_run(run), Path(out)
    kind = "detector" if opened.recipe.detects else "classifier"
    if path.suffix.lower() != ".onnx":
        raise UsageError(f"the name of a model file ends in .onnx, unlike {out}")
    if path.exists():
        raise UsageError(f"{path} exists and is never overwritten; choose another --out")
    network, examples = trained_network(opened), export_examples(opened, data)
    # The file is checked on other pictures than those that set its ranges.
    ranging, checking = examples[::2] if int8 else None, examples[len(examples) > 1 :: 2]
    with replacing(path) as draft:
        deployed = _write(opened, network, draft, ranging)
        session = open_model(draft, kind)
        batches = np.array_split(checking, 1 + len(checking) // 64)
        got = np.concatenate([session.run(batch) for batch in batches])
        with torch.no_grad():
            wanted = np.concatenate([deployed(torch.from_numpy(b.copy())).numpy() for b in batches])
        fits = np.ones(len(got), bool)
        if kind == "detector":
            fits = (np.abs(got - wanted)[..., 1:].max(3) < 0.1 * wanted[..., 3:].max(3)).ravel()
            got, wanted = got[..., 0].reshape(-1, 1), wanted[..., 0].reshape(-1, 1)
        difference = float(np.abs(got - wanted).max())
        # Near 0.5 the slightest rounding tips the answer, in any format.
        clear = wanted.max(1) > 0.7
        same = ((got[np.arange(len(got)), wanted.argmax(1)] >= 0.5) & fits)[clear]
        agreement = float(same.mean()) if clear.any() else float(difference < 0.1)
        if agreement < _LEAST_AGREEMENT or not (int8 or difference < _FLOAT_TOLERANCE):
            raise SignsightError(
                f"the exported model gives only {agreement:.1%} of the trained network's answers, "
                f"with probabilities up to {difference:.2g} apart, so it was not saved"
            )
    return Export(path, kind, int8, path.stat().st_size, len(checking), agreement, difference)


def _write(run: Run, network: nn.Module, path: Path, ranging: Pixels | None) -> nn.Module:
    """Returns what the file should compute."""
    if run.recipe.detects:
        graphs.write_detector(network, path, ranging)
        return graphs.deployed_detector(network)
    labels, temperature = run.summary.labels, run.summary.temperature
    info = ModelInfo(labels, run.recipe.input.size, run.recipe.export.unknown_below)
    graphs.write_classifier(network, path, info, temperature, ranging)
    return graphs.deployed_classifier(network, len(labels), temperature)
