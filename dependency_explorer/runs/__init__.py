"""An exploration from start to result, and the folder that stores it."""
