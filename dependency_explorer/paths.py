"""Where the files that ship with the package are."""

from pathlib import Path

from dependency_explorer.errors import InputError, unknown_name


def share_folder() -> Path:
    """The folder with urdf/, config/ and launch/: the checkout, or the installed share folder."""
    parents = Path(__file__).resolve().parents
    candidates = [parents[1], *(parent / "share" / "dependency_explorer" for parent in parents)]
    return next(folder for folder in candidates if (folder / "config" / "scenes").is_dir())


def find_config(kind: str, name: str | Path) -> Path:
    """The file for a shipped `kind` ("scene" or "robot") by name, or the user's own by path."""
    shipped = {file.stem: file for file in (share_folder() / "config" / f"{kind}s").glob("*.yaml")}
    path = Path(name).expanduser()
    if path.is_file():
        return path.resolve()
    if str(name) in shipped:
        return shipped[str(name)]
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"{name}: no such {kind} file")
    raise unknown_name(kind, name, sorted(shipped))
