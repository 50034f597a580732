import shutil
from pathlib import Path

import pytest

from dependency_explorer.cli.main import main


@pytest.fixture
def chest(tmp_path):
    """A URDF with a door, a lid, a lever, a slider and a knob."""
    return Path(shutil.copy(Path(__file__).with_name("chest.urdf"), tmp_path))


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return file

    return write


@pytest.fixture
def cli(capsys):
    """Run a command. Returns its exit code, its output and its complaints."""

    def run(*words):
        code = main([str(word) for word in words])
        return code, *capsys.readouterr()

    return run
