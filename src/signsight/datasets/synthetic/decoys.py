"""Things with the outline of a sign."""

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageChops, ImageDraw, ImageOps
from scipy import ndimage

from signsight.datasets.synthetic.chance import colour, pick
from signsight.datasets.synthetic.faces import Face


def decoy(face: Face, filling: Image.Image, random: Generator) -> Face:
    """A sign's outline around something else: its own back, a wheel, a lamp, a coin, a girder."""
    size, kind, board = face.picture.size, random.random(), None
    paint, outline = filling.resize(size), face.picture.getchannel("A")
    # Only one sign stands on its tip, so the shape alone would pass for it.
    outline = ImageOps.flip(outline) if random.random() < 0.4 else outline
    if kind < 0.45:
        paint = Image.blend(Image.new("RGB", size, colour(random)), paint, random.uniform(0, 0.5))
        for y in random.uniform(0, size[1], pick((0, 0, 1, 2), random)):  # A back has clamps.
            ImageDraw.Draw(paint).line((0, y, size[0], y), (int(random.integers(160)),) * 3, 3)
        outline = _girders(outline, random) if kind < 0.15 else outline
    elif kind < 0.66:
        paint = Image.blend(_rings(size, random), paint, random.uniform(0, 0.4))
    elif kind < 0.76:
        paint, board = _lamp(size, random), int(random.integers(30))
    paint.putalpha(outline)
    return Face(paint, face.aspect, face.class_id, board)


def _girders(outline: Image.Image, random: Generator) -> Image.Image:
    """Only the edge and some struts, as of a pylon, a fence or a gable."""
    solid = np.asarray(outline) > 128
    inner = ndimage.binary_erosion(solid, iterations=int(random.integers(2, 7)))
    girders = Image.fromarray((solid & ~inner).astype(np.uint8) * 255)
    for ends in random.uniform(-0.3, 1.3, (random.integers(7), 4)) * outline.width:
        ImageDraw.Draw(girders).line(ends.tolist(), 255, int(random.integers(1, 4)))
    return ImageChops.darker(girders, outline) if random.random() < 0.7 else girders


def _rings(size: tuple[int, int], random: Generator) -> Image.Image:
    shades = np.array([colour(random) for _ in range(random.integers(2, 5))], np.uint8)[None]
    ramp = np.asarray(Image.fromarray(shades).resize((256, 1), pick((0, 2), random)))[0]
    radii = np.asarray(Image.radial_gradient("L").resize(size)) * 1.35
    return Image.fromarray(ramp[radii.clip(0, 255).astype(int)])


def _lamp(size: tuple[int, int], random: Generator) -> Image.Image:
    """A traffic light or a tail light."""
    glow = pick(((255, 30, 20), (255, 130, 0), (20, 240, 170)), random)
    lamp = Image.new("RGB", size, pick(((255, 235, 40), (255, 200, 90), glow), random))
    reach = random.uniform(90, 170)
    rim = Image.radial_gradient("L").resize(size).point(lambda v: 128 + 6 * (v - reach))
    lamp.paste(glow, mask=rim)
    return lamp
