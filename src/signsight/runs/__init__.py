"""Recipes, and the folder that a training run leaves."""
