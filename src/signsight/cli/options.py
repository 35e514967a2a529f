"""The arguments and options that several verbs share."""

from typing import Annotated

from typer import Argument, Option

Data = Annotated[
    str, Argument(metavar="DATA", help="A folder, a zip, 'gtsrb', 'gtsdb' or 'drawn'.")
]
Model = Annotated[str, Option(metavar="RUN", help="A run folder, an .onnx file or 'shipped'.")]
Detector = Annotated[str, Option(metavar="RUN", help="The detector, given as --model is.")]
Pictures = Annotated[list[str], Argument(metavar="PATH...", help="Pictures, or folders of them.")]
MinConfidence = Annotated[
    float, Option(min=0, max=1, metavar="P", help="Leave out signs under this confidence.")
]
Json = Annotated[bool, Option("--json", help="Write JSON Lines to standard output.")]
RecipeName = Annotated[
    str | None,
    Option(
        "--recipe",
        metavar="NAME_OR_FILE",
        help="fast (the default), quick, tiny, fine-tune, shipped, refine, harden, distil, "
        "detector, lenet, lenet-dropout, lenet-multiscale, "
        "alexnet, googlenet, imagenet, or a TOML file.",
    ),
]
Settings = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="NAME=VALUE",
        help="Override a recipe setting, such as optimiser.rate=0.01. May be repeated.",
    ),
]
Resume = Annotated[bool, Option("--resume", help="Continue where the work in --out stopped.")]
Device = Annotated[str, Option(metavar="NAME", help="auto, cpu, cuda, cuda:N or mps.")]
