"""The HTTP API and the page. This needs the `[serve]` extra, and no other."""
