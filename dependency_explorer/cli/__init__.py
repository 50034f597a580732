"""The dependency-explorer command."""
