import json
import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def reference(shared):
    return json.loads((shared / "cases" / "belief-entropy.json").read_text())


@pytest.fixture
def run_without():
    """Run code in a fresh Python in which some packages cannot be imported."""

    def run(packages, code):
        hide = f"import sys; sys.modules.update(dict.fromkeys({packages!r}))\n"
        command = [sys.executable, "-c", hide + code]
        return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)

    return run
