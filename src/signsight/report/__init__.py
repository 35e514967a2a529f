"""Figures, and the pages and reports that gather them."""
