"""What recognition returns."""

from dataclasses import dataclass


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


@dataclass(frozen=True)
class Failure:
    """Stands in for the result of an input that could not be read."""

    source: str | None
    error: str
