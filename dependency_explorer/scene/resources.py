"""Find the files that a URDF or a scene file refers to."""

import os
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import unquote

from dependency_explorer.errors import InputError
from dependency_explorer.paths import share_folder


def find_resource(reference: str, folder: Path | None) -> Path | None:
    """The file for a path or a file:// or package:// URL that was written in `folder`."""
    scheme, _, rest = reference.replace("\\", "/").rpartition("://")
    for text in (rest, unquote(rest)):
        if scheme.endswith(("package", "model")):
            name, _, inside = text.partition("/")
            candidates = [package / inside for package in package_folders(name, folder)]
            # A model copied out of its package keeps its meshes beside it, or one folder up.
            near = [folder, folder.parent] if folder else []
            candidates += [base / tail for base in near for tail in (text, inside)]
        else:
            candidates = [(folder or Path()) / os.path.expanduser(text)]  # noqa: PTH111
        if found := next(filter(os.path.isfile, candidates), None):
            return found.resolve()
    return None


def require_resource(reference: str, folder: Path) -> Path:
    if found := find_resource(reference, folder):
        return found
    raise InputError(f"cannot find {reference}; a relative path starts from {folder}")


def package_folders(name: str, near: Path | None) -> Iterator[Path]:
    """Where a package may be: around `near`, in a ROS workspace, or installed for Python."""
    for parent in (near, *near.parents) if near else ():
        if parent.name == name:
            yield parent
        yield parent / name
    for prefix in filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)):
        yield Path(prefix, "share", name)
    if name == "dependency_explorer":
        yield share_folder()
    # Looking up a name without dots runs none of the package's code.
    if name.isidentifier() and not name.startswith("_") and (spec := find_spec(name)):
        yield from map(Path, spec.submodule_search_locations or ())
