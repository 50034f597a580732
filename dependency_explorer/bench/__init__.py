"""Experiments, their figures, and timing."""
