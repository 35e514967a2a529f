"""Every speed figure, beside its baseline: python -m benchmarks.speed DATA [--seeds N] [--out DIR]

DATA is the full GTSRB. With several seeds this also gives the recipes' mean test accuracy.
"""

import argparse
import json
from pathlib import Path
from statistics import mean, median, stdev
from tempfile import TemporaryDirectory

from benchmarks.process import Measured, python, signsight

BASELINE_SAMPLES = 784_180
"""The 20 epochs of the baseline's published short run, which scored 99.13%."""

_PREPARE = """
import sys
from signsight.datasets.drawn import scene
from signsight.datasets.loading import load_dataset
from signsight.runs.recipe import load_recipe
from PIL import Image

data, folder = sys.argv[1:]
for recipe in ("fast", "quick", "shipped"):
    pictures = load_dataset(data, load_recipe(recipe).input.size).split("test").pictures
for index, picture in enumerate(pictures):
    Image.fromarray(picture).save(f"{folder}/many/{index}.png")
scene("206", 0, 640).save(f"{folder}/one.jpg")
scene("206", 0, 3464).save(f"{folder}/large.jpg")
"""


def row(what: str, figure: str) -> None:
    print(f"| {what} | {figure} |", flush=True)


def cost(runs: list[Measured]) -> str:
    return f"{median(r.seconds for r in runs):.3g} s, {max(r.megabytes for r in runs):.0f} MB"


def training(data: str, folder: Path, seeds: int) -> None:
    """The baseline is timed before every seed, so that a drifting machine hits both alike."""
    rates: list[float] = []
    runs: dict[str, list[Measured]] = {"fast": [], "quick": []}
    for seed in range(seeds):
        rates.append(
            float(python("-m", "benchmarks.baseline", folder / "baseline.onnx", 10).output)
        )
        for recipe, measured in runs.items():
            options = "--recipe", recipe, "--seed", seed, "--device", "cpu"
            measured.append(
                signsight("train", data, "--out", folder / f"{recipe}-{seed}", *options)
            )
    baseline = BASELINE_SAMPLES / median(rates)
    row("Baseline, 20 epochs", f"{baseline:.0f} s at {median(rates):.0f} pictures/s")
    for recipe, measured in runs.items():
        sooner = baseline / median(run.seconds for run in measured)
        row(f"`train --recipe {recipe}`", f"{cost(measured)}: {sooner:.1f}x sooner")
        models = (folder / f"{recipe}-{seed}" for seed in range(seeds))
        results = (signsight("evaluate", data, "--model", model, "--json") for model in models)
        scores = [100 * json.loads(result.output)["accuracy"] for result in results]
        spread = f" ± {stdev(scores):.2f}" if seeds > 1 else ""
        each = ", ".join(f"{score:.2f}" for score in scores)
        row(f"Test accuracy of `{recipe}`", f"{mean(scores):.2f}{spread}% ({each})")


def recognising(folder: Path) -> None:
    python("-m", "benchmarks.baseline", folder / "baseline.onnx", 0)
    ours, theirs = json.loads(python("-m", "benchmarks.inference", folder / "baseline.onnx").output)
    row(
        "Shipped model in ONNX Runtime",
        f"{ours:,.0f}/s against {theirs:,.0f}/s: {ours / theirs:.1f}x",
    )
    for what, name, repeats in [
        ("one 640x640 JPEG", "one.jpg", 15),
        ("one 12-megapixel JPEG", "large.jpg", 5),
        ("a folder of the test pictures", "many", 3),
    ]:
        row(
            f"`predict`, {what}",
            cost([signsight("predict", folder / name) for _ in range(repeats)]),
        )


def studying(data: str, folder: Path) -> None:
    for verb, *arguments in [
        ("explore", data, "--out", folder / "explore"),
        ("evaluate", data, "--out", folder / "evaluate"),
        ("explain", folder / "one.jpg", "--out", folder / "explain"),
        ("report", "shipped", "--data", data, "--out", folder / "report.html"),
    ]:
        row(f"`{verb}`", cost([signsight(verb, *arguments) for _ in range(3)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--seeds", type=int, default=5, help="0 skips training")
    parser.add_argument("--out", type=Path, help="keep the runs in this new folder")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        folder = options.out or Path(temporary)
        (folder / "many").mkdir(parents=True)
        python("-c", _PREPARE, options.data, folder)  # Also warms the cache.
        print("| What | Measured |\n| --- | --- |")
        if options.seeds:
            training(options.data, folder, options.seeds)
        recognising(folder)
        studying(options.data, folder)


if __name__ == "__main__":
    main()
