"""What recognition returns."""

from dataclasses import dataclass

from signsight.geo import Position

Box = tuple[float, float, float, float]
"""Left, top, right and bottom edge, in pixels of the upright picture."""


@dataclass(frozen=True)
class Guess:
    class_id: int
    code: str | None
    name: str
    probability: float


@dataclass(frozen=True)
class Prediction:
    """The sign in one picture. For "unknown", `class_id`, `code` and `name` are None."""

    source: str | None
    """The path, if the picture came from one."""
    class_id: int | None
    code: str | None
    name: str | None
    confidence: float
    """The probability of the best guess."""
    top: tuple[Guess, ...]
    xyxy: Box | None = None
    """Where the sign is. An unknown sign may have a box; a picture with no sign has none."""


@dataclass(frozen=True)
class Failure:
    """Stands in for the result of an input that could not be read."""

    source: str | None
    error: str


@dataclass(frozen=True)
class Sign:
    """One of the signs in a picture."""

    class_id: int
    code: str | None
    name: str
    confidence: float
    """That there is a sign here, and that it is this one."""
    xyxy: Box
    top: tuple[Guess, ...]


@dataclass(frozen=True)
class Scene:
    """A picture and its signs, from the surest down."""

    source: str | None
    width: int
    height: int
    signs: tuple[Sign, ...]


@dataclass(frozen=True)
class Track:
    """One physical sign in a video. Frames count from 0, and times are seconds from frame 0."""

    source: str | None
    track_id: int
    class_id: int
    code: str | None
    name: str
    confidence: float
    """The belief in this class over all legible sightings, of which the nearer count more."""
    first_frame: int
    last_frame: int
    first_time: float
    last_time: float
    sightings: int
    """In how many frames it was found."""
    best_frame: int
    xyxy: Box
    """Its box in `best_frame`."""
    top: tuple[Guess, ...]
    crop: str | None = None
    """The file that holds its best picture, if that was asked for."""
    position: Position | None = None
    """The camera's, at the last sighting."""
