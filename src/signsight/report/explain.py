"""`explain`: what each layer makes of one picture, and which pixels decided."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from signsight import images
from signsight.files import PathLike
from signsight.recognition.occlusion import heat_map
from signsight.recognition.plot import prediction_sheet
from signsight.recognition.recognizer import Recognizer
from signsight.recognition.results import Box, Prediction
from signsight.report import sheets
from signsight.report.document import Block, Document, Figure, Table
from signsight.report.rendering import write_folder
from signsight.runs.folder import run_of_model
from signsight.training.inspection import Layer, Trace, trace

_OVERVIEW_LAYERS = 16


@dataclass(frozen=True)
class Explanation:
    prediction: Prediction
    layers: tuple[Layer, ...]
    """Empty for a bare model file, whose layers are fused."""
    heat_map: tuple[tuple[float, ...], ...]
    """Rows over the model's input: 1 where covering the picture hurts the answer most."""


def explain(picture: images.Source, model: PathLike = "shipped", *, out: PathLike) -> Explanation:
    """Save the heat map and the feature maps of one picture in the folder `out`."""
    recognizer, run = Recognizer(model), run_of_model(model)
    prediction = recognizer.predict(picture)
    heat, figure = heat_figure(recognizer, picture, prediction.xyxy)
    bars = prediction_sheet([(picture, prediction)])
    sections: dict[str, list[Block]] = {
        "Answer": [Figure("prediction", "The likeliest classes.", bars), figure]
    }
    traced = trace(run, recognizer.prepare(picture, prediction.xyxy)) if run else None
    if traced:
        sections["Network"] = [layer_table(traced.layers)]
        sections["Feature maps"] = [overview_figure(traced)]
        sections["Feature maps"] += [
            Figure(f"{index:02}-{name}", f"After {name}.", sheets.feature_map_grid(maps))
            for index, (name, maps) in enumerate(traced.feature_maps.items(), 1)
        ]
    else:
        sections["Feature maps"] = [
            "A model file has its layers fused. Give its run folder instead."
        ]
    about = f"{Path(prediction.source or 'A picture').name}, read by {Path(model).name}"
    write_folder(Document("Explanation", about, sections), Path(out))
    return Explanation(prediction, traced.layers if traced else (), heat)


def heat_figure(
    recognizer: Recognizer, picture: images.Source, xyxy: Box | None
) -> tuple[tuple[tuple[float, ...], ...], Figure]:
    seen, shown = recognizer.prepare(picture, xyxy), images.load(picture)
    if xyxy:
        shown = shown.crop(recognizer.classifier.reach(shown, np.array([xyxy]))[0].tolist())
    heat = heat_map(recognizer.classifier, seen)
    caption = (
        "The main sign, the network's input, and the pixels that decided: "
        "the brighter, the more the answer suffers when they are covered."
    )
    overlay = sheets.heat_overlay(shown, seen, heat)
    return tuple(map(tuple, heat.round(3).tolist())), Figure("heat-map", caption, overlay)


def overview_figure(traced: Trace) -> Figure:
    shown = dict(list(traced.feature_maps.items())[:_OVERVIEW_LAYERS])
    which = (
        "each layer" if len(shown) == len(traced.feature_maps) else f"the first {len(shown)} layers"
    )
    caption = f"The first channels of {which}, each from its lowest value (dark) to its highest."
    return Figure("feature-maps", caption, sheets.feature_map_overview(shown))


def layer_table(layers: Sequence[Layer]) -> Table:
    rows = [[x.name, x.kind, "x".join(map(str, x.shape)), f"{x.parameters:,}"] for x in layers]
    total = ["total", "", "", f"{sum(layer.parameters for layer in layers):,}"]
    return Table("Layers", ["Layer", "Kind", "Output", "Parameters"], [*rows, total])
