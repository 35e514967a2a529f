"""COCO: JSON files of boxes, in annotations/ or beside the pictures as Roboflow puts them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from signsight import images
from signsight.datasets import orientation
from signsight.datasets.class_names import labels_named
from signsight.datasets.coco_file import CocoFile, Entry, read_coco_file
from signsight.datasets.scene_splits import common_folder, one_split_each, split_of
from signsight.datasets.scenes import Mark, MarkedScene, SceneListing, as_arrays
from signsight.datasets.tree import Tree, base_name, parent
from signsight.errors import SignsightError, first_few

LAYOUT = "COCO"


def holds(tree: Tree) -> bool:
    if any(_candidates(tree)):
        return True
    # Boxes in another format are refused by `read`, lest `images` be taken for a class.
    folders = {parent(path) for path in tree.files if path.lower().endswith((".xml", ".json"))}
    homes = {parent(folder) for folder in folders if base_name(folder).lower() == "annotations"}
    return bool(homes) and any(
        parent(folder) in homes and base_name(folder).lower() in ("images", "jpegimages")
        for folder in set(map(parent, filter(images.is_picture, tree.files)))
    )


def read(tree: Tree) -> SceneListing:
    paths = list(_candidates(tree))
    # COCO's own folder marks the same pictures again, for captions and key points.
    if any(base_name(path).startswith("instances_") for path in paths):
        paths = [p for p in paths if not base_name(p).startswith(("captions_", "person_keypoints"))]
    files = [file for path in paths if (file := read_coco_file(tree.files[path](), path))]
    if not files:
        raise SignsightError(
            f"{tree.root} holds no COCO file, which is JSON with images, annotations and "
            "categories. Convert other formats, such as Pascal VOC, to COCO or YOLO"
        )
    names = list(dict.fromkeys(name for file in files for name in file.categories))
    class_ids = {name: class_id for class_id, name in enumerate(names)}
    pictures = _Pictures(tree, files)
    scenes: dict[str, MarkedScene] = {}
    members: dict[str, list[str]] = defaultdict(list)
    missing = {}
    # A file with no split in its name may be the whole, from which the others were cut.
    for file in sorted(files, key=lambda file: not pictures.split(file.path)):
        named, found = pictures.split(file.path), []
        for entry in file.entries:
            if (picture := pictures.find(entry.file_name, file.path)) is None:
                missing[entry.file_name] = named or "train"
            else:
                found.append((picture, entry))
        for scene in _scenes(tree, file.path, found, class_ids):
            if named or scene.name not in scenes:
                members[named or pictures.split(parent(scene.name)) or "train"].append(scene.name)
            if scenes.setdefault(scene.name, scene).boxes.tolist() != scene.boxes.tolist():
                raise SignsightError(
                    f"{file.path} marks {scene.name} a second time, with other boxes; "
                    "keep one entry for each picture"
                )
    splits = one_split_each(members)
    placed = [replace(scene, split=splits[name]) for name, scene in scenes.items()]
    return SceneListing(labels_named(names), placed, missing)


def _candidates(tree: Tree) -> Iterator[str]:
    for path, read_bytes in tree.files.items():
        if path.lower().endswith(".json"):
            # The name gives away a file that is cut short or in another encoding.
            is_named = re.search(r"coco\.json$|(^|/)instances_[^/]*$", path.lower())
            if is_named or (b'"images"' in (data := read_bytes()) and b'"annotations"' in data):
                yield path


def _parts(path: str) -> list[str]:
    return re.split(r"[\\/]+", unicodedata.normalize("NFC", path).lower())


class _Pictures:
    """Finds what a `file_name` means among the data set's own files, and nowhere else."""

    def __init__(self, tree: Tree, files: list[CocoFile]) -> None:
        pictures = list(filter(images.is_picture, tree.files))
        self._home = common_folder([*pictures, *(file.path for file in files)])
        self._splits = {folder: self.split(folder) for folder in set(map(parent, pictures))}
        self._held = set(self._splits.values())
        self._by_name = defaultdict(list)
        for picture in pictures:
            self._by_name[_parts(picture)[-1]].append(picture)

    def split(self, path: str) -> str | None:
        return split_of(path, self._home)

    def find(self, file_name: str, listed_in: str) -> str | None:
        wanted, split = _parts(file_name), self.split(listed_in)
        ranked = defaultdict(list)
        for picture in self._by_name.get(wanted[-1], ()):
            parts, own = _parts(picture), self._splits[parent(picture)]
            shared = _shared(wanted[::-1], parts[::-1])
            # train/1.jpg does not stand in for a val/1.jpg that is missing.
            if shared == 1 and own and split and own != split and split in self._held:
                continue
            near = _shared(_parts(listed_in), parts), parent(picture) == parent(listed_in)
            exact = base_name(picture) == base_name(file_name)
            ranked[shared, own == split, *near, exact].append(picture)
        if not ranked:
            return None
        if len(best := ranked[max(ranked)]) > 1:
            raise SignsightError(
                f"{listed_in}: {file_name!r} could be any of {first_few(best)}; "
                "give the folder in file_name"
            )
        return best[0]


def _shared(first: list[str], second: list[str]) -> int:
    """How many parts two paths have in common at their start."""
    differing = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def _scenes(
    tree: Tree, path: str, found: list[tuple[str, Entry]], class_ids: dict[str, int]
) -> Iterator[MarkedScene]:
    """Labelling tools differ in whether they turn a photo upright. The listed sizes tell."""
    stored = {picture: orientation.stored_as(tree.files[picture]()) for picture, _ in found}
    unturned = {}
    for picture, entry in found:
        if (header := stored[picture]) and entry.size and orientation.swaps_sides(header[1]):
            (width, height), listed = header[0], entry.size
            if width != height:
                unturned[picture] = (width > height) == (listed[0] > listed[1])
    # A square photo, or one that is upside down, is taken to be like the file's others.
    usual = sum(unturned.values()) * 2 > len(unturned)
    for picture, entry in found:
        scene = _scene(tree, path, picture, entry, class_ids)
        if (header := stored[picture]) and entry.size and unturned.get(picture, usual):
            turn = header[1]
            scene = replace(
                scene,
                boxes=orientation.turned(scene.boxes, turn),
                crowds=orientation.turned(scene.crowds, turn),
                marked_size=entry.size[::-1] if orientation.swaps_sides(turn) else entry.size,
            )
        yield scene


def _scene(
    tree: Tree, path: str, picture: str, entry: Entry, class_ids: dict[str, int]
) -> MarkedScene:
    bare = MarkedScene(picture, tree.files[picture], "train", *as_arrays([]))
    if not entry.annotations:
        return bare
    width, height = size = entry.size or bare.load().size
    signs: list[Mark] = []
    crowds: list[Mark] = []
    for one in entry.annotations:
        left, top, right, bottom = one.xyxy
        if left > width or top > height or right < 0 or bottom < 0:
            raise SignsightError(
                f"{path}: a box at {left:g}, {top:g} lies outside the {width}x{height} pixels "
                f"of {picture}"
            )
        mark = left / width, top / height, right / width, bottom / height, class_ids[one.category]
        (crowds if one.is_crowd else signs).append(mark)
    return MarkedScene(picture, bare.read, "train", *as_arrays(signs), *as_arrays(crowds), size)
