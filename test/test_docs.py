"""The manual's links lead somewhere, and its commands and code run."""

import os
import re
import shlex
import subprocess
import sys

import pytest
from manual import PAGES, ROOT, blocks, samples

NEEDS = ("hardware", "download", "rviz2", "rosbag2")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def anchors(page):
    titles = re.findall(r"^#+ (.+)", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@each_page
def test_a_sample_that_is_not_run_here_says_why(page):
    for mark in {mark for mark, _, _ in samples(page)} - {""}:
        kind, _, what = mark.partition(": ")
        assert (kind == "needs" and what in NEEDS) or (kind == "run by" and (ROOT / what).is_file())


@pytest.mark.slow
@pytest.mark.usefixtures("own_domain")
@pytest.mark.timeout(1800)
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "sh") or blocks(page, "python")],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_samples_run(page, tmp_path):
    # Experiments are cut to two runs; the rest is as the page has it.
    command = (
        f'dependency-explorer() {{ {shlex.quote(sys.executable)} -m dependency_explorer "$@"; }}'
    )
    script = "\n".join([command, *blocks(page, "sh")])
    script = re.sub(
        r"^dependency-explorer bench (?!speed)[^#\n]*", r"\g<0> --runs 2 ", script, flags=re.M
    )
    environment = {**os.environ, "PYTHONPATH": f"{ROOT}:{os.environ.get('PYTHONPATH', '')}"}
    for program in (
        ["bash", "-ec", script],
        [sys.executable, "-c", "\n".join(blocks(page, "python"))],
    ):
        done = subprocess.run(
            program, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
