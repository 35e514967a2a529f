"""Measuring a classifier: arrays in, results out."""
