"""Furniture: its model, its handles, and the files that describe it."""
