"""Fine-tuning on BelgiumTSC: python -m benchmarks.transfer BELGIUM [--tasks ...] [--seeds ...]

Each figure is of the model file, and each time is of the whole `signsight train` process. With
--validate the test pictures stay unseen: whole tracks of the training set take their place.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import time
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import signsight
from signsight.datasets.folders import track_of

Classes = dict[str, list[Path]]

# Signs that the shipped model lacks: a hump, no left and no right turn, one way, a cycle crossing.
NEW = ("00001", "00029", "00030", "00053", "00057")


def read_split(belgium: Path, name: str) -> Classes:
    (home,) = (path for path in belgium.iterdir() if path.name.lower().startswith(name))
    return {f.name: sorted(f.glob("*.ppm")) for f in sorted(home.iterdir()) if f.is_dir()}


def held_out(classes: Classes) -> tuple[Classes, Classes]:
    """A third of each class's tracks."""
    kept, held = {}, {}
    for name, paths in classes.items():
        tracks = sorted(
            {str(track_of(p.name)) for p in paths}, key=lambda t: zlib.crc32(t.encode())
        )
        held[name] = [p for p in paths if track_of(p.name) in tracks[: len(tracks) // 3]]
        kept[name] = [p for p in paths if p not in held[name]]
    return kept, held


def copy(classes: Classes, folder: Path, most: int | None = None, seed: int = 0) -> Path:
    random = np.random.default_rng(seed)
    for name, paths in classes.items():
        (folder / name).mkdir(parents=True)
        for index in random.permutation(len(paths))[:most]:
            shutil.copy(paths[index], folder / name)
    return folder


def trial(task: str, seed: int, options: argparse.Namespace, work: Path) -> dict[str, float]:
    train = read_split(options.belgium, "train")
    train, test = (
        held_out(train) if options.validate else (train, read_split(options.belgium, "test"))
    )
    if task == "add":
        train, test = ({name: split[name] for name in NEW} for split in (train, test))
    data = copy(train, work / "data", {"five": 5, "add": 10}.get(task), seed)
    run, started = work / "run", time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "signsight", "train", data, "--from", options.start, "--out", run,
         "--seed", str(seed), *["--add"] * (task == "add"), *(f"--set={s}" for s in options.set)],
        check=True, stderr=subprocess.DEVNULL,
    )  # fmt: skip
    figures = {"seconds": time.perf_counter() - started}
    recognizer, pairs = signsight.Recognizer(run), [(n, p) for n, ps in test.items() for p in ps]
    answers = recognizer.predict_many(path for _, path in pairs)
    right = [answer.name == name for answer, (name, _) in zip(answers, pairs, strict=True)]
    figures["predict"] = 100 * statistics.mean(right)
    if task == "add":
        split = "validation" if options.validate else "test"
        before, after = (gtsrb_share(model, split) for model in (options.start, run))
        figures["points lost on GTSRB"] = before - after
    else:
        shown = copy(test, work / "test")
        figures["evaluate"] = 100 * signsight.evaluate(shown, run, split="all").accuracy
    return figures


def gtsrb_share(model: str | Path, split: str) -> float:
    """Among all of the model's classes, so that the new ones can take answers away."""
    from signsight.datasets.loading import load_dataset

    classifier = signsight.Recognizer(model).classifier
    pictures = load_dataset("gtsrb", classifier.info.size).split(split)
    rows = classifier.probabilities(pictures.pictures)
    named = rows.max(1) >= classifier.info.unknown_below
    return 100 * float(((rows.argmax(1) == pictures.class_ids) & named).mean())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("belgium", type=Path)
    parser.add_argument("--tasks", nargs="+", default=["all", "five", "add"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--start", default="shipped")
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--validate", action="store_true")
    chosen = parser.parse_args()
    for title in chosen.tasks:
        trials = []
        for number in chosen.seeds:
            with TemporaryDirectory() as folder:
                trials.append(trial(title, number, chosen, Path(folder)))
        columns = {key: [one[key] for one in trials] for key in trials[0]}
        cells = (
            f"{key} {np.mean(v):.2f} ± {np.std(v, ddof=len(v) > 1):.2f}"
            for key, v in columns.items()
        )
        print(f"{title}: {', '.join(cells)}", flush=True)
