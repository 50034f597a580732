"""The package works where users put it. These install from the package index, and take minutes."""

import json
import os
import signal
import subprocess
import sys

import pytest
from manual import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800), pytest.mark.usefixtures("own_domain")]

_INHERITED = ("ROS", "_ROS", "AMENT", "CMAKE", "PYTHON", "PYTEST", "LD_LIBRARY", "VIRTUAL_ENV")


def clean():
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_INHERITED)}
    return {**kept, "ROS_DOMAIN_ID": os.environ["ROS_DOMAIN_ID"]}


def run(*command, cwd, check=True):
    done = subprocess.run(
        command, cwd=cwd, env=clean(), capture_output=True, text=True, timeout=1500
    )
    assert not (check and done.returncode), done.stdout[-2000:] + done.stderr[-2000:]
    return done


def assert_found_the_key(folder):
    (lock,) = json.loads((folder / "result.json").read_text())["locks"]
    assert (lock["master"], lock["joint"]) == ("key", "drawer")
    assert (folder / "report.html").is_file()


@pytest.fixture
def clone(tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    run("git", "clone", ROOT, "my clone", cwd=tmp_path)
    return tmp_path / "my clone"


def test_a_wheel_an_sdist_and_a_git_url_each_explore_without_ros(clone, tmp_path):
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    pip, explorer = tmp_path / "env/bin/pip", tmp_path / "env/bin/dependency-explorer"
    run(pip, "install", "build", cwd=tmp_path)
    run(tmp_path / "env/bin/python", "-m", "build", cwd=clone)
    sources = [*sorted((clone / "dist").iterdir()), f"git+{clone.as_uri()}"]
    assert len(sources) == 3
    for number, source in enumerate(sources):
        run(pip, "install", source, cwd=tmp_path)
        run(explorer, "explore", "--out", str(number), cwd=tmp_path)
        assert_found_the_key(tmp_path / str(number))
        for arguments, advice in (("explore --ros", "./run"), ("bench classifiers", "extra")):
            refused = run(explorer, *arguments.split(), cwd=tmp_path, check=False)
            (line,) = refused.stderr.splitlines()
            assert refused.returncode != 0
            assert advice in line
        run(pip, "uninstall", "--yes", "dependency_explorer", cwd=tmp_path)


def test_the_readme_commands_work_after_an_interrupted_first_run(clone):
    first = subprocess.Popen(["./run"], cwd=clone, env=clean(), start_new_session=True)
    with pytest.raises(subprocess.TimeoutExpired):
        first.wait(15)
    os.killpg(first.pid, signal.SIGKILL)
    first.wait(10)
    assert "key locks drawer" in run("./run", cwd=clone).stdout
    assert_found_the_key(next((clone / "runs").iterdir()))
    assert " passed" in run("./run", "test", "test/test_criteria.py", cwd=clone).stdout
