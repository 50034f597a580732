"""Boxes around shapes."""

import atexit
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from pathlib import Path

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.errors import InputError
from dependency_explorer.geometry import pose
from dependency_explorer.scene.bullet import Client, add_shape, connect
from dependency_explorer.scene.model import Shape

_SIGNS = np.array(list(product((-1.0, 1.0), repeat=3)))


@dataclass(frozen=True, eq=False)
class Box:
    """`half` holds half the edges, along the axes of `pose`."""

    pose: Array
    half: Array

    @property
    def center(self) -> Array:
        return self.pose[:3, 3]

    @property
    def axes(self) -> Array:
        """One axis in each row."""
        return self.pose[:3, :3].T

    def corners(self) -> Array:
        return self.center + (_SIGNS * self.half) @ self.axes

    def moved(self, motion: Array) -> "Box":
        return replace(self, pose=motion @ self.pose)

    def distance(self, points: Array) -> Array:
        """From points (..., 3) to the box; zero inside."""
        outside = np.abs((points - self.center) @ self.axes.T) - self.half
        return np.linalg.norm(np.maximum(outside, 0), axis=-1)


def bounding_box(shape: Shape) -> Box:
    if shape.mesh:
        vertices = mesh_vertices(shape.mesh, shape.size)
        low, high = vertices.min(axis=0), vertices.max(axis=0)
        return Box(shape.origin @ pose((low + high) / 2), (high - low) / 2)
    if shape.kind == "box":
        return Box(shape.origin, np.array(shape.size) / 2)
    radius = shape.size[0]
    half_length = shape.size[1] / 2 if shape.kind == "cylinder" else radius
    return Box(shape.origin, np.array([radius, radius, half_length]))


@lru_cache(maxsize=1)
def _measuring_client() -> Client:
    client = connect()
    atexit.register(lambda: client.disconnect())  # Naming the method already ends the client.
    return client


@lru_cache(maxsize=4096)
def mesh_vertices(file: Path, scale: tuple[float, ...]) -> Array:
    """The corners (N, 3) of the convex hulls that PyBullet makes of a mesh."""
    client = _measuring_client()
    body = add_shape(client, Shape("mesh", scale, mesh=file))
    vertices = np.array(client.getMeshData(body, -1)[1]).reshape(-1, 3)
    client.removeBody(body)
    if not len(vertices):
        raise InputError(f"{file} holds no triangles that PyBullet can read; export it again")
    return vertices
