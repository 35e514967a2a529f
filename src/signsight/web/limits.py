"""What the server takes on. Together these bound its memory and its queue."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    upload_bytes: int = 32_000_000
    """Of a request's whole body."""
    upload_seconds: float = 120
    pixels: int = 70_000_000
    side: int = 65_535
    """A row costs memory and time even if it is one pixel long."""
    pictures: int = 64
    """At work or waiting for their turn."""
    large_pixels: int = 13_000_000
    """Pictures above this take turns, so that only one of them is ever in memory decoded."""
    large_pictures: int = 4
    held_bytes: int = 256_000_000
    """Of all uploads together, those still arriving too."""
