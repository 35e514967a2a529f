"""Frames in, from files, folders and cameras, and H.264 out. Needs the [video] extra."""
