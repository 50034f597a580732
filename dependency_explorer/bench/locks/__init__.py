"""Benchmarks of lock exploration, on mechanisms without physics."""
