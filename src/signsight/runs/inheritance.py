"""How a recipe starts from an earlier run."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from signsight.errors import UsageError, first_few
from signsight.files import PathLike
from signsight.runs.folder import Run, open_run
from signsight.runs.recipe import Recipe

_SHAPE = (
    "input.size",
    "input.colour",
    "input.normalisation",
    "network.name",
    "network.width",
    "network.backbone",
)


def inheriting(recipe: Recipe, start: PathLike, changes: Mapping[str, Any]) -> Recipe:
    """The recipe, with the input and the network of the run `start`."""
    start = "shipped-detector" if start == "shipped" and recipe.detects else start
    base = open_run(start).recipe
    if base.detects != recipe.detects:
        raise UsageError(f"--from {start}: a detector, and no other run, needs --recipe detector")
    if fixed := [name for name in _SHAPE if name in changes]:
        raise UsageError(f"{first_few(fixed)} cannot change: it comes from the run in --from")
    name = start if start in ("shipped", "shipped-detector") else Path(start).resolve()
    shape = {setting: base.settings()[setting] for setting in _SHAPE}
    if changes.get("network.adds"):
        shape["network.rejects"] = base.network.rejects
    return recipe.override(shape | {"network.start": os.fspath(name), "network.pretrained": False})


def base_of(recipe: Recipe) -> Run | None:
    if not recipe.network.start:
        return None
    base = open_run(recipe.network.start)
    names = (*_SHAPE, "network.rejects") if recipe.network.adds else _SHAPE
    if differing := [n for n in names if base.recipe.settings()[n] != recipe.settings()[n]]:
        raise UsageError(f"{first_few(differing)} differs from that of {base.folder}; use --from")
    return base
