"""Fitting networks: the only home of PyTorch."""
