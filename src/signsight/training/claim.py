"""Take an output folder for a run or a search: a fresh one, or a stopped one to resume."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock

from signsight.errors import UsageError, first_few
from signsight.files import PathLike, is_litter, write_text
from signsight.runs.folder import CHECKPOINT_NAME, RECIPE_NAME, SUMMARY_NAME
from signsight.runs.recipe import Recipe, load_recipe


def _mark(stored: Path) -> Path:
    """Stands beside a recipe that signsight itself stored."""
    return stored.with_name(f".signsight-{stored.stem}")


def choose_recipe(
    stored: Path, recipe: PathLike | Recipe | None, changes: Mapping[str, Any], resume: bool
) -> Recipe:
    """The recipe to work with. `stored` is where the output folder keeps its own."""
    folder = stored.parent
    # A recipe file alone proves nothing: the user's own project may hold one of that name.
    is_run = stored.name == RECIPE_NAME and any(
        (folder / name).exists() for name in (CHECKPOINT_NAME, SUMMARY_NAME)
    )
    is_ours = stored.is_file() and (is_run or _mark(stored).exists())
    if resume and is_ours:
        began = load_recipe(stored)
        asked = load_recipe(recipe or began).customise(changes).settings()
        if differing := [name for name, value in began.settings().items() if asked[name] != value]:
            raise UsageError(
                f"{folder} began with another {first_few(differing)}; --resume keeps the recipe"
            )
        return began
    if folder.is_file() or any(not is_litter(path.name) for path in folder.glob("*")):
        stopped = is_ours and not (folder / SUMMARY_NAME).exists()
        hint = ", or continue it with --resume" if stopped else ""
        raise UsageError(f"{folder} exists and is never overwritten; choose another --out{hint}")
    return load_recipe(recipe or "fast").customise(changes)


@contextmanager
def exclusive(stored: Path, recipe: Recipe, resume: bool) -> Iterator[None]:
    """Store the recipe, and keep other processes out of its folder until this one ends."""
    stored.parent.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(stored.parent / ".lock", timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise UsageError(f"another process is writing to {stored.parent}") from None
    try:
        choose_recipe(stored, recipe, {}, resume)  # Another process may have begun meanwhile.
        if not stored.exists():
            _mark(stored).touch()
            write_text(stored, recipe.to_toml())
        yield
    finally:
        lock.release()
    Path(lock.lock_file).unlink(missing_ok=True)
