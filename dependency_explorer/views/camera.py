"""A pinhole camera that fits itself to what it must show."""

from dataclasses import dataclass

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.geometry import frame

FOCAL_LENGTH = 1.9  # In picture heights: long enough for furniture to keep its shape.
FIELD_OF_VIEW = float(np.degrees(2 * np.arctan(0.5 / FOCAL_LENGTH)))  # From bottom to top.
FILL = 0.86


@dataclass(frozen=True, eq=False)
class Camera:
    """The x axis of `pose` is the line of sight, y points to the left and z up."""

    pose: Array
    aspect: float

    @classmethod
    def framing(cls, points: Array, azimuth: float, elevation: float, aspect: float) -> "Camera":
        """The nearest camera that sees all `points` (N, 3), standing in the given direction."""
        left = np.array([np.sin(azimuth), -np.cos(azimuth), 0.0])
        sight = -np.array([np.cos(azimuth), np.sin(azimuth), np.tan(elevation)])
        pose = frame((0, 0, 0), sight, left)
        local = points @ pose[:3, :3]
        slopes = FILL * np.array([aspect, 1.0]) / (2 * FOCAL_LENGTH)
        # Slide each side of the view's pyramid in until it touches a point.
        high = (local[:, 1:] - slopes * local[:, :1]).max(axis=0)
        low = (local[:, 1:] + slopes * local[:, :1]).min(axis=0)
        depth = ((low - high) / (2 * slopes)).min()
        pose[:3, 3] = pose[:3, :3] @ [depth, *(high + low) / 2]
        return cls(pose, aspect)

    @property
    def eye(self) -> Array:
        return self.pose[:3, 3]

    def project(self, points: Array, height: int) -> Array:
        """Column and row (..., 2) of world points (..., 3) in a picture `height` pixels high."""
        local = (points - self.eye) @ self.pose[:3, :3]
        depth = np.maximum(local[..., :1], 1e-2)
        return height * (np.array([self.aspect, 1.0]) / 2 - FOCAL_LENGTH * local[..., 1:] / depth)
