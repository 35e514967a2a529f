"""Every speed figure, beside its baseline: python -m benchmarks.speed DATA [--only PART...]

DATA is the full GTSRB, and `gtsdb` must be downloaded. With several seeds this also gives
the recipes' mean test accuracy.
"""

import argparse
import json
from pathlib import Path
from statistics import mean, median, stdev
from tempfile import TemporaryDirectory

from benchmarks.process import Measured, python, row, signsight

BASELINE_SAMPLES = 784_180
"""The 20 epochs of the baseline's published short run, which scored 99.13%."""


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


def recognising(folder: Path, options: argparse.Namespace) -> None:
    python("-m", "benchmarks.baseline", folder / "baseline.onnx", 0)
    ours, theirs = json.loads(python("-m", "benchmarks.inference", folder / "baseline.onnx").output)
    row(
        "Shipped model in ONNX Runtime",
        f"{ours:,.0f}/s against {theirs:,.0f}/s: {ours / theirs:.1f}x",
    )
    turns = [
        (
            signsight("predict", folder / "crops", "--json"),
            python("-m", "benchmarks.plain_script", folder / "crops"),
        )
        for _ in range(3)
    ]
    commands, scripts = map(list, zip(*turns, strict=True))
    ratio = median(script.seconds / command.seconds for command, script in turns)
    row(
        "`predict` on the 12,630 test pictures, and a plain PyTorch script",
        f"{cost(commands)} against {cost(scripts)}: {ratio:.1f}x",
    )
    row("`--help`", cost([signsight("--help") for _ in range(9)]))
    row("`demo`", cost([signsight("demo", "--out", folder / "demo.png") for _ in range(3)]))
    for verb, what, path, repeats in [
        ("predict", "one crop", next(folder.glob("crop.*")), 9),
        ("predict", "100,000 crops", folder / "many", 1),
        ("predict", "a 12-megapixel JPEG", folder / "12mp.jpg", 3),
        ("predict", "a 48-megapixel JPEG", folder / "48mp.jpg", 3),
        ("detect", f"{len(list(folder.glob('scenes/*')))} scenes", folder / "scenes", 3),
        ("detect", "a 12-megapixel JPEG", folder / "12mp.jpg", 3),
        ("detect", "a 48-megapixel JPEG", folder / "48mp.jpg", 3),
    ]:
        row(f"`{verb}` on {what}", cost([signsight(verb, path, "--json") for _ in range(repeats)]))
    print(python("-m", "benchmarks.calls", folder, *filter(None, [options.yolo])).output, end="")


def studying(data: str, folder: Path) -> None:
    for title, *arguments in [
        ("`explore`", "explore", data, "--out", folder / "explore"),
        ("`evaluate --out`", "evaluate", data, "--out", folder / "evaluate"),
        ("`evaluate` on 75 scenes", "evaluate", "gtsdb", "--split", "validation"),
        ("`explain`", "explain", folder / "scenes/0.jpg", "--out", folder / "explain"),
        ("`report`", "report", "shipped", "--data", data, "--out", folder / "report.html"),
        ("`export --int8`", "export", "shipped", "--int8", "--out", folder / "exported.onnx"),
    ]:
        row(title, cost([signsight(*arguments)]))


def tenfold(folder: Path) -> None:
    for title, *arguments in [
        ("`explore`, cold cache", "explore", folder / "tenfold", "--out", folder / "explore"),
        (
            "`train --recipe quick`",
            "train",
            folder / "tenfold",
            "--recipe=quick",
            "--out",
            folder / "run",
        ),
    ]:
        row(f"Ten times GTSRB: {title}", cost([signsight(*arguments)]))


def main() -> None:
    parts = ["training", "recognising", "studying", "tenfold", "video", "server"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--yolo", type=Path, help="the file that benchmarks/yolo.py writes")
    parser.add_argument("--out", type=Path, help="keep the inputs and runs in this folder")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        folder = options.out or Path(temporary)
        if not (folder / "48mp.jpg").exists():
            folder.mkdir(parents=True, exist_ok=True)
            python("-m", "benchmarks.inputs", options.data, folder)
        print("| What | Measured |\n| --- | --- |")
        runners = {
            "training": lambda: training(options.data, folder, options.seeds),
            "recognising": lambda: recognising(folder, options),
            "studying": lambda: studying(options.data, folder),
            "tenfold": lambda: tenfold(folder),
        }
        for part in options.only:
            if part in runners:
                runners[part]()
            else:
                print(python("-m", f"benchmarks.{part}").output, end="", flush=True)


if __name__ == "__main__":
    main()
