"""A folder of sign designs: a picture each, named by its StVO number."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from scipy import ndimage

from signsight import images
from signsight.catalog import BY_CODE
from signsight.errors import SignsightError, UsageError
from signsight.files import PathLike

SIDE = 160


@dataclass(frozen=True)
class Designs:
    files: dict[str, Image.Image]
    """RGBA, by file name without its extension."""

    def by_code(self) -> dict[str | None, list[Image.Image]]:
        """The designs of each catalogued sign, and under None those of all other signs."""
        grouped = defaultdict(list)
        for name, design in self.files.items():
            code = next((c for c in (name, name.rpartition("-")[0]) if c in BY_CODE), None)
            grouped[code].append(design)
        return dict(grouped)


def read_designs(folder: PathLike) -> Designs:
    if not Path(folder).is_dir():
        raise UsageError(f"{folder} is not a folder of sign designs")
    files = {}
    for path in images.find_pictures([folder]):
        try:
            files[Path(path).stem] = cut_out(images.load(path, keep_alpha=True))
        except SignsightError as error:
            raise SignsightError(f"{path}: {error}") from None
    designs = Designs(_derived(files) | files)
    if not any(designs.by_code()):
        raise UsageError(
            f"no picture in {folder} is named by a StVO number, such as 283.png. "
            "A drawing of a sign of your own goes into its class's folder"
        )
    return designs


def cut_out(drawing: Image.Image) -> Image.Image:
    """The sign alone, with its longer edge at `SIDE`. Plain paper around it turns transparent."""
    if max(drawing.size) > 50 * min(drawing.size):
        raise SignsightError("the picture is too thin to be a sign")
    pixels = np.array(ImageOps.contain(drawing.convert("RGBA"), (3 * SIDE, 3 * SIDE)))
    if pixels[..., 3].min() > 0:
        paper = np.median(pixels[[0, 0, -1, -1], [0, -1, 0, -1]], axis=0)
        inked = ndimage.binary_fill_holes(np.abs(pixels - paper).max(2) > 24)
        parts, count = ndimage.label(inked)
        # Otherwise the corners are not paper but part of a sign that fills the picture.
        sizes = np.bincount(parts.ravel())[1:]
        if count and sizes.max() > 0.9 * sizes.sum() and paper[:3].min() > 200:
            pixels[..., 3] = 255 * (parts == sizes.argmax() + 1)
    sign = Image.fromarray(pixels)
    return ImageOps.contain(sign.crop(sign.getbbox()), (SIDE, SIDE), Image.Resampling.LANCZOS)


def is_drawing(picture: Image.Image) -> bool:
    """Cut out, or made of a few flat colours that span the range, as no photo is."""
    small = np.asarray(picture.convert("RGBA").resize((64, 64), Image.Resampling.NEAREST))
    if (
        min(picture.size) < 32
        or max(picture.size) > 8 * min(picture.size)
        or not small[..., 3].any()
    ):
        return False
    _, counts = np.unique(small.reshape(-1, 4) // 6, axis=0, return_counts=True)
    is_flat = np.sort(counts)[-8:].sum() > 0.7 * 64**2 and np.ptp(small[..., :3]) > 180
    return bool(small[..., 3].min() == 0 or is_flat)


def _derived(files: dict[str, Image.Image]) -> dict[str, Image.Image]:
    """Signs that are a turn, a mirror image or a blend of others need no file of their own."""
    made = {}
    for name, source in {"105-20": "105-10", "121-20": "121-10"}.items():
        if source in files:
            made[name] = ImageOps.mirror(files[source])
    if "209-30" in files:
        made |= {"211": files["209-30"].rotate(-90), "211-10": files["209-30"].rotate(90)}
    if "121-10" in files:
        made["120"] = both = files["121-10"].copy()
        both.paste(made["121-20"].crop((0, 0, both.width // 2, both.height)))
    if {"274.1", "286"} <= files.keys():
        made["290.1"] = zone = files["274.1"].copy()
        side = round(0.68 * SIDE)
        zone.alpha_composite(files["286"].resize((side, side)), ((SIDE - side) // 2, SIDE // 20))
    return made
