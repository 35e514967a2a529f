"""Turn a trained network into the model file."""

import json
import logging
import warnings
from collections.abc import Callable, Iterator
from copy import deepcopy
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import torch
from torch import Tensor, nn

from signsight.errors import UsageError
from signsight.files import replacing
from signsight.images import Pixels
from signsight.recognition.detector import SIZES, STRIDE
from signsight.recognition.model_file import (
    FORMAT,
    INPUT_NAME,
    METADATA_KEY,
    OUTPUT_NAME,
    ModelInfo,
)
from signsight.training.networks.detector import decoded


class _Deployed(nn.Module):
    def __init__(self, network: nn.Module, finish: Callable[[Tensor], Tensor]) -> None:
        super().__init__()
        self.network, self.finish = network, finish

    def forward(self, pictures: Tensor) -> Tensor:
        return self.finish(self.network(pictures.permute(0, 3, 1, 2).float()))


def deployed_classifier(network: nn.Module, classes: int, temperature: float) -> nn.Module:
    """What the model file computes. It leaves out the probability of rejection."""
    return _Deployed(
        deepcopy(network).cpu(), lambda logits: (logits / temperature).softmax(1)[:, :classes]
    ).eval()


def deployed_detector(network: nn.Module) -> nn.Module:
    return _Deployed(deepcopy(network).cpu(), decoded).eval()


def to_onnx(deployed: nn.Module, size: int, *, any_size: bool = False) -> onnx.ModelProto:
    graph, output = BytesIO(), "cells" if any_size else OUTPUT_NAME
    axes = {
        INPUT_NAME: dict(enumerate(["batch", *["height", "width"] * any_size])),
        output: dict(enumerate(["batch", *["rows", "columns"] * any_size])),
    }
    try:
        # The tracing exporter is far quicker than the newer one, and embeds no source paths.
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                deployed,
                (torch.zeros(2, size, size, 3, dtype=torch.uint8),),
                graph,  # type: ignore[arg-type]
                input_names=[INPUT_NAME],
                output_names=[output],
                dynamic_axes=axes,
                opset_version=17,
                dynamo=False,
            )
    except RuntimeError as error:
        reason = str(error).partition("\n")[0][:200]
        raise UsageError(
            f"this network cannot be written as ONNX at size {size}: {reason}"
        ) from error
    return onnx.load_from_string(graph.getvalue())


def write_classifier(
    network: nn.Module,
    path: Path,
    info: ModelInfo,
    temperature: float,
    int8_examples: Pixels | None = None,
) -> None:
    """With `int8_examples`, the convolutions are quantised to the ranges that those reach."""
    model = to_onnx(deployed_classifier(network, len(info.labels), temperature), info.size)
    _write(model, path, info.to_json(), int8_examples)


def write_detector(network: nn.Module, path: Path, int8_examples: Pixels | None = None) -> None:
    about = {
        "format": FORMAT,
        "kind": "detector",
        "layout": "NHWC",
        "stride": STRIDE,
        "sizes": SIZES,
    }
    model = to_onnx(deployed_detector(network), 128, any_size=True)
    _write(model, path, json.dumps(about), int8_examples)


def _write(model: onnx.ModelProto, path: Path, about: str, int8_examples: Pixels | None) -> None:
    if int8_examples is not None:
        model = _quantised(model, int8_examples)
    onnx.helper.set_model_props(model, {METADATA_KEY: about})
    with replacing(path) as draft:
        draft.write_bytes(model.SerializeToString())


def _quantised(model: onnx.ModelProto, examples: Pixels) -> onnx.ModelProto:
    from onnxruntime import quantization

    class Examples:
        def __init__(self) -> None:
            self.batches: Iterator[dict[str, Pixels]] = (
                {INPUT_NAME: examples[start : start + 64]} for start in range(0, len(examples), 64)
            )

        def get_next(self) -> dict[str, Pixels] | None:
            return next(self.batches, None)

    logging.disable(logging.WARNING)  # It advises on the root logger.
    try:
        with TemporaryDirectory() as folder:
            source, result = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
            onnx.save(model, source)
            quantization.quantize_static(
                source,
                result,
                Examples(),
                op_types_to_quantize=["Conv", "MaxPool", "Relu"],
                per_channel=True,
                # Full-range weights overflow, and so change the answer, on x86 without VNNI.
                reduce_range=True,
                activation_type=quantization.QuantType.QUInt8,
            )
            return onnx.load(result)
    finally:
        logging.disable(logging.NOTSET)
