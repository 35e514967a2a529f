"""A folder per class, with or without train, validation and test folders above them."""

import re
from collections import Counter, defaultdict

from signsight.catalog import Label, class_name
from signsight.datasets.dataset import SPLITS, Item, Listing
from signsight.datasets.tree import Tree, base_name, parent
from signsight.errors import SignsightError, first_few
from signsight.files import natural_order
from signsight.images import is_picture

_SPLIT_WORDS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["val", "valid", "validation"], "validation"),
    **dict.fromkeys(["test", "testing"], "test"),
}

# GTSRB and BelgiumTSC number their files [class_]track_frame. A copy may have more after that.
_FRAME_NAME = re.compile(r"(?:\d{5}_)?(?P<track>\d{5})_\d{5}(?!\d)")


def track_of(path: str) -> str | None:
    frame = _FRAME_NAME.match(base_name(path))
    return frame["track"] if frame else None


def split_named(folder: str) -> str | None:
    """The split that a name such as val, train_set or Final_Test speaks of."""
    words = (word.removesuffix("set") for word in re.findall("[a-z]+", folder.lower()))
    found = {_SPLIT_WORDS[word] for word in words if word in _SPLIT_WORDS}
    return found.pop() if len(found) == 1 else None


def read(tree: Tree) -> Listing | None:
    homes = _homes(tree, [name for name in tree.files if is_picture(name) and "/" in name])
    named: dict[str, str] = {}
    found = []
    for home, (split, pictures) in homes.items():
        classes = _class_folders(tree, home, pictures)
        # val/stop is train/Stop, and test/00007 is train/7.
        known = {_loosely(name): name for name in named.values()}
        for folder, members in classes.items():
            name = class_name(folder)
            named[home + folder] = (
                name if name in named.values() else known.get(_loosely(name), name)
            )
            found += [(picture, split, named[home + folder]) for picture in members]

    names = sorted(set(named.values()), key=natural_order)
    class_ids = {name: index for index, name in enumerate(names)}
    items = []
    for picture, split, name in found:
        items.append(Item(picture, tree.files[picture], split, class_ids[name], track_of(picture)))
    return Listing("a folder per class", tuple(map(Label, names)), items) if items else None


def _by_folder(home: str, pictures: list[str]) -> dict[str, list[str]]:
    """The pictures by the folder of `home` that they lie below. Loose ones are passed over."""
    groups = defaultdict(list)
    for picture in pictures:
        folder, slash, _ = picture[len(home) :].partition("/")
        if slash:
            groups[folder].append(picture)
    return groups


def _has_folders(home: str, pictures: list[str]) -> bool:
    return sum(map(len, _by_folder(home, pictures).values())) * 2 > len(pictures)


def _homes(tree: Tree, pictures: list[str], home: str = "") -> dict[str, tuple[str, list[str]]]:
    """The folders that hold class folders, each with its split and pictures; training first."""
    groups = _by_folder(home, pictures)
    nested = [name for name, members in groups.items() if _has_folders(f"{home}{name}/", members)]
    plainly_splits = [name for name in nested if name.lower() in _SPLIT_WORDS]
    if len(groups) == len(nested) == 1 and not plainly_splits:  # It merely wraps the data set.
        return _homes(tree, pictures, f"{home}{nested[0]}/")
    splits = {name: split for name in groups if (split := split_named(name))}
    if not plainly_splits and not (len(splits) == len(groups) and len(set(splits.values())) > 1):
        return {home: ("train", pictures)}
    if strays := sorted(groups.keys() - splits.keys()):
        raise SignsightError(
            f"{tree.root}: {first_few(strays)} is neither train, val nor test; "
            "move it into one of them, or out of the data set"
        )
    homes = {}
    for name in sorted(splits, key=lambda name: SPLITS.index(splits[name])):
        inner = f"{home}{name}/"
        while len(only := list(_by_folder(inner, groups[name]))) == 1 and (
            only[0].lower() == "images" or split_named(only[0]) == splits[name]
        ):
            inner += f"{only[0]}/"
        homes[inner] = splits[name], groups[name]
    return homes


def _class_folders(tree: Tree, home: str, pictures: list[str]) -> dict[str, list[str]]:
    """Each class folder with its pictures. A bare or numbered folder is an empty class."""
    classes = _by_folder(home, pictures)
    inner = Counter(n for c, members in classes.items() for n in _by_folder(f"{home}{c}/", members))
    shared = [name for name, count in inner.items() if count > 1]
    splits = {
        f for p in pictures for f in p[len(home) :].split("/")[1:-1] if f.lower() in _SPLIT_WORDS
    }
    if splits or len(shared) > 1:
        raise SignsightError(
            f"{tree.root}: it is unclear whether {first_few(classes)} are the classes, since they "
            f"hold folders named {first_few(sorted(splits) or shared)}. Point to the folder that "
            "holds either the class folders, or train, val and test"
        )
    occupied = {parent(path) for path in (*tree.files, *tree.folders)}
    for folder in tree.folders if classes else ():
        name = base_name(folder)
        bare = folder not in occupied and not split_named(name)
        if name and folder == home + name and (name.isdecimal() or bare):
            classes.setdefault(name, [])
    return classes


def _loosely(name: str) -> str:
    return str(int(name)) if name.isdecimal() else name.casefold()
