"""Using a model. Nothing here needs more than the plain install."""
