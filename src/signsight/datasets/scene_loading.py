"""From what a user calls DATA to scenes with boxes, split for training."""

from collections.abc import Iterator
from contextlib import contextmanager

from signsight.datasets.loading import locate
from signsight.datasets.scene_layouts import scene_layout
from signsight.datasets.scene_splits import with_validation
from signsight.datasets.scenes import SceneListing, SceneSet
from signsight.datasets.tree import Tree, base_name, open_tree, parent
from signsight.errors import SignsightError, UsageError, first_few
from signsight.files import PathLike
from signsight.images import is_picture
from signsight.progress import console


@contextmanager
def open_scenes(data: PathLike) -> Iterator[SceneSet]:
    """Read a folder, a zip or `gtsdb`. The scenes can be loaded until the context ends."""
    if data == "drawn":
        raise _no_scenes(data)
    source, root = locate(data)
    with open_tree(root) as tree:
        if (layout := scene_layout(tree)) is None:
            raise _no_scenes(source)
        listing = layout.read(tree)
        if not listing.scenes:
            absent = f": {first_few(listing.missing)}" if listing.missing else ""
            raise SignsightError(f"{source} holds none of the pictures that it marks{absent}")
        if listing.missing:
            console.print(f"Left out, as the picture is missing: {first_few(listing.missing)}")
        if unused := _unused(tree, listing):
            console.print(f"Not used, as unlabelled or a second copy: {first_few(unused)}")
        scenes = with_validation(listing.scenes)
        yield SceneSet(source, layout.LAYOUT, listing.labels, scenes, listing.missing)


def holds_scenes(data: PathLike) -> bool:
    with open_tree(locate(data)[1]) as tree:
        return scene_layout(tree) is not None


def _no_scenes(source: PathLike) -> UsageError:
    return UsageError(
        f"{source} holds no scenes with boxes: expected GTSDB, YOLO or COCO. Pictures of one sign "
        "each train a classifier, as with --recipe fast"
    )


def _unused(tree: Tree, listing: SceneListing) -> list[str]:
    """The pictures that the layout has no place for, but for GTSDB's folders of crops."""
    used = {scene.name for scene in listing.scenes}
    rest = (name for name in filter(is_picture, tree.files) if name not in used)
    return [name for name in rest if not base_name(parent(name)).isdecimal()]
