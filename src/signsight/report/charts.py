"""The Matplotlib charts. Each is sized so that its text stays legible on an A4 page."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import ParamSpec

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from PIL import Image

from signsight.evaluation.metrics import Evaluation
from signsight.runs.folder import Run

P = ParamSpec("P")

_COLOURS = ["#1f62b4", "#e08a1e", "#2e8b57", "#b3261e", "#7a55b3", "#17a2b8", "#5f6b7a", "#c2569b"]
_STYLE = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8a94a1",
    "axes.axisbelow": True,
    "axes.prop_cycle": f"cycler(color={_COLOURS})",
    "grid.color": "#e6e9ed",
    "legend.frameon": False,
    "figure.dpi": 170,
    "text.parse_math": False,  # A class may be named "$5 toll $".
}
_MOST_NAMED = 130


def _chart(draw: Callable[P, Figure]) -> Callable[P, Image.Image]:
    @wraps(draw)
    def render(*arguments: P.args, **options: P.kwargs) -> Image.Image:
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
            warnings.filterwarnings("ignore", "Glyph")
            canvas = FigureCanvasAgg(draw(*arguments, **options))
            canvas.draw()
        return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")

    return render


def _class_ticks(names: Mapping[int, str]) -> tuple[range, list[str]]:
    """Past a point, only every few classes get their name."""
    texts = [
        f"{name if len(name) < 53 else name[:50] + '...'}  {i:>2}" for i, name in names.items()
    ]
    step = -(-len(texts) // _MOST_NAMED)
    return range(0, len(texts), step), texts[::step]


@_chart
def class_bars(
    names: Mapping[int, str], columns: Mapping[str, Sequence[float]], *, shares: bool = False
) -> Figure:
    """A row for each class, and a panel of bars for each column."""
    places, texts = _class_ticks(names)
    figure = Figure((9, 0.7 + 0.19 * max(len(texts), 5)), layout="constrained")
    panels = figure.subplots(1, len(columns), sharey=True, squeeze=False)[0]
    for panel, colour, (title, values) in zip(panels, _COLOURS, columns.items(), strict=False):
        bars = panel.barh(range(len(names)), np.nan_to_num(values), 0.72, color=colour)
        if len(texts) == len(names):
            figures = ["-" if np.isnan(v) else f"{v:.1%}" if shares else f"{v:,}" for v in values]
            panel.bar_label(
                bars, figures, padding=2, fontsize=7.5, color="#3c4654", in_layout=False
            )
        panel.set(xlim=(0, (1 if shares else max(*values, 1)) * 1.27), xticks=[])
        panel.set_title(title, loc="left")
        panel.spines["bottom"].set_visible(False)
        panel.tick_params(axis="y", length=0)
    panels[0].set_yticks(places, texts, fontsize=8.5)
    panels[0].set_ylim(len(names) - 0.4, -0.6)
    return figure


@_chart
def confusion_matrix(result: Evaluation) -> Figure:
    counts = np.array(result.confusion)
    places, texts = _class_ticks({score.class_id: score.name for score in result.classes})
    side = max(3, 0.16 * len(texts))
    figure = Figure((side + 3.4, side + 0.7), layout="compressed")
    panel = figure.subplots()
    is_right = np.eye(len(counts), dtype=bool)
    for cells, colours in [(counts * is_right, "Blues"), (counts * ~is_right, "Reds")]:
        # The scale starts below one and ends far above the top, so every number stays readable.
        scale = LogNorm(0.4, max(cells.max(), 2) ** 2 * 4)
        panel.imshow(np.ma.masked_equal(cells, 0), colours, scale)
    if len(texts) == len(counts):
        for row, column in np.argwhere(counts):
            text = str(counts[row, column])
            size = min(8, 15 / len(text))
            panel.text(column, row, text, size=size, ha="center", va="center", in_layout=False)
    panel.set_yticks(places, texts, fontsize=8.5)
    panel.set_xticks(places, [text.split()[-1] for text in texts], fontsize=7)
    panel.set_xlabel("Predicted class")
    panel.set_title("True class by predicted class", loc="left")
    panel.tick_params(length=0)
    panel.spines[:].set_visible(True)
    lines = np.arange(len(counts) - 1) + 0.5
    panel.hlines(lines, -0.5, len(counts) - 0.5, "#e6e9ed", linewidth=0.4)
    panel.vlines(lines, -0.5, len(counts) - 0.5, "#e6e9ed", linewidth=0.4)
    return figure


@_chart
def reliability_diagram(result: Evaluation) -> Figure:
    figure = Figure((9, 3.3), layout="constrained")
    curve, counts = figure.subplots(1, 2)
    confidence = [one.confidence for one in result.reliability]
    curve.plot([0, 1], [0, 1], "--", color="#8a94a1", linewidth=1, label="Perfect calibration")
    curve.plot(confidence, [one.accuracy for one in result.reliability], "o-", label="This model")
    curve.set(ylabel="Answers that were right", ylim=(-0.03, 1.03))
    curve.yaxis.set_major_formatter(PercentFormatter(1))
    curve.legend(loc="upper left")
    centres, sizes = zip(*((one.centre, one.count) for one in result.reliability), strict=True)
    bars = counts.bar(centres, sizes, 0.058, log=True)
    counts.bar_label(bars, fmt="{:,.0f}", fontsize=7.5)
    counts.set(ylabel="Answers", ylim=(0.5, result.count * 3))
    counts.yaxis.set_major_formatter("{x:,.0f}")
    for panel in (curve, counts):
        panel.set(xlabel="Confidence", xlim=(0, 1.02))
        panel.xaxis.set_major_formatter(PercentFormatter(1))
        panel.grid(axis="y")
    return figure


@_chart
def precision_recall_curves(panels: Mapping[str, Mapping[str, Sequence[float]]]) -> Figure:
    """For each title a panel of named curves, each the precision at even steps of recall."""
    figure = Figure((9, 4.6), layout="constrained")
    axes = figure.subplots(1, len(panels), squeeze=False)[0]
    for panel, (title, curves) in zip(axes, panels.items(), strict=True):
        for place, (name, curve) in enumerate(curves.items()):
            # Good curves coincide, so each is thinner than the one under it.
            width = 1.2 + 0.6 * (len(curves) - 1 - place)
            recall = np.linspace(0, 1, len(curve))
            panel.step(recall, curve, where="pre", linewidth=width, label=name[:56])
        panel.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.02), ylim=(-0.03, 1.03))
        panel.set_title(title, loc="left")
        panel.xaxis.set_major_formatter(PercentFormatter(1))
        panel.yaxis.set_major_formatter(PercentFormatter(1))
        panel.grid()
        panel.legend(loc="upper left", bbox_to_anchor=(-0.1, -0.17), fontsize=8.5)
    return figure


@_chart
def learning_curves(runs: Mapping[str, Run]) -> Figure:
    figure = Figure((9, 3.9), layout="constrained")
    loss, accuracy = figure.subplots(1, 2)
    lines = []
    for run in runs.values():
        epochs = [epoch.epoch for epoch in run.history]
        for panel, measure in [(loss, "loss"), (accuracy, "accuracy")]:
            train, validation = (
                [getattr(epoch, f"{split}_{measure}") for epoch in run.history]
                for split in ("train", "validation")
            )
            kept = [run.summary.kept_epoch - 1]
            (line,) = panel.plot(epochs, validation, "o-", markevery=kept, markersize=5)
            panel.plot(epochs, train, ".--", color=line.get_color(), linewidth=0.9, markersize=2)
        lines.append(line)
    loss.set(title="Loss", ylim=(0, None))
    # The first epoch's training accuracy would squeeze all that follows into a sliver.
    lowest = min(
        epoch.validation_accuracy
        for run in runs.values()
        for epoch in run.history[len(run.history) // 5 :]
    )
    accuracy.set(title="Accuracy", ylim=(max(0, 1 - 2 * (1 - lowest) - 0.02), 1.002))
    accuracy.yaxis.set_major_formatter(PercentFormatter(1))
    for panel in (loss, accuracy):
        panel.set_xlabel("Epoch")
        panel.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        panel.grid()
    figure.legend(lines, list(runs), loc="outside lower center", ncols=min(len(runs), 5))
    return figure
