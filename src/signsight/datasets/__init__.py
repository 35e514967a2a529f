"""Labelled pictures: one reader a layout, the track-wise split, the cache, drawn signs."""
