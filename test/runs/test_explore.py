"""`dependency-explorer explore`, without ROS."""

import json
import re
import shutil
import signal
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from workbench import Workbench, settings_for

from dependency_explorer.attempts import Ending, Record
from dependency_explorer.bench.scenes import explore
from dependency_explorer.cli.main import main
from dependency_explorer.geometry import pose
from dependency_explorer.runs.folder import RunFolder
from dependency_explorer.runs.knowledge import Knowledge
from dependency_explorer.runs.local import LocalRun
from dependency_explorer.runs.settings import plan_settings
from dependency_explorer.scene.file import load_secrets
from dependency_explorer.sim.simulator import Flaws

COMMAND = [sys.executable, "-m", "dependency_explorer", "explore"]


def interrupted(arguments, number, after):
    """Run the command, signal it once it has printed attempt `after`, and return how it ended."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([*COMMAND, *arguments], **pipes) as process:
        for line in process.stdout:
            if line.split()[:1] == [str(after)]:
                process.send_signal(number)
                break
        output = process.communicate(timeout=120)[0]
    return process.returncode, output


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A run that was killed, then terminated, and then resumed to its end."""
    out = tmp_path_factory.mktemp("explore") / "my run"
    interrupted(["--seed", "4", "--out", out], signal.SIGKILL, after=2)
    with (out / "journal.jsonl").open("a") as journal:
        journal.write('{"version": 1, "numb')
    code, output = interrupted(["--resume", "--out", out], signal.SIGTERM, after=4)
    assert (code, "Traceback" in output) == (130, False)
    assert RunFolder(out).result()["stop_reason"] == "cancelled"
    done = subprocess.run(
        [*COMMAND, "--resume", "--out", out], capture_output=True, text=True, timeout=300
    )
    assert (done.returncode, done.stderr) == (0, "")
    return out, done.stdout


def test_it_finds_that_the_key_locks_the_drawer(finished):
    out, printed = finished
    result = json.loads((out / "result.json").read_text())
    (lock,) = result["locks"]
    assert (lock["master"], lock["joint"], result["stop_reason"]) == ("key", "drawer", "sure")
    assert lock["probability"] >= 0.95
    (truth,) = load_secrets("cabinet", 4).locks
    assert all(map(truth.frees, lock["free_between"][0]))
    assert 34 < result["peak_force"] < 60
    assert [r.number for r in RunFolder(out).records()] == list(range(1, result["attempts"] + 1))
    assert "key locks drawer (" in printed
    felt = re.search(r"whole window lies between (\d+)° and (\d+)°", printed).groups()
    assert list(map(int, felt)) == pytest.approx(np.degrees(truth.free_between[0]), abs=3)
    assert (out / "report.html").is_file()


def test_earlier_knowledge_opens_the_drawer_at_once(finished, tmp_path):
    arguments = ["--open", "drawer", "--knowledge", str(finished[0]), "--out", str(tmp_path)]
    assert main(["explore", *arguments]) == 0
    folder = RunFolder(tmp_path)
    assert [record.joint for record in folder.records()] == ["key", "drawer"]
    assert folder.result()["positions"]["drawer"] == pytest.approx(0.25, abs=0.01)


@pytest.mark.parametrize("seed", [4, 3])  # The same window, and another.
def test_earlier_knowledge_is_checked_before_it_is_reported(finished, seed):
    knowledge = Knowledge(plan_settings("cabinet", "pr2", "maxce", seed, knowledge=finished[0]))
    with closing(LocalRun(knowledge)) as run:
        verdicts = [(record.joint, record.moved) for record in run.explore()]
    assert {("drawer", False), ("drawer", True)} <= set(verdicts)
    assert bool(knowledge.earlier) == (len(verdicts) <= 5) == (seed == 4)
    (lock,), (truth,) = knowledge.result("sure")["locks"], load_secrets("cabinet", seed).locks
    assert all(truth.frees(end) for span in lock["free_between"] for end in span)


def test_a_robots_run_is_not_resumed_in_simulation(tmp_path, capsys):
    RunFolder(tmp_path).create(settings_for("cabinet", "pr2", "maxce", 1), "robot")
    assert main(["explore", "--resume", "--out", str(tmp_path)]) == 2
    assert "was made on a robot" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--scene", "cabnet"], "did you mean 'cabinet'"),
        (["--scene", "missing.yaml"], "no such scene file"),
        (["--strategy", "best"], "unknown strategy"),
        (["--seed", "-1"], "whole number"),
        (["--open", "lid"], "unknown joint 'lid'"),
        (["--resume"], "holds no run"),
        (["--video", "run.avi"], ".gif or .mp4"),
        (["--classifier", "missing.json"], "missing.json"),
    ],
)
def test_a_wrong_option_gives_one_line_and_leaves_nothing(arguments, cause, tmp_path, capsys):
    assert main(["explore", "--out", str(tmp_path / "run"), *arguments]) != 0
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not any(tmp_path.iterdir())


def test_a_finished_run_is_left_alone(finished, capsys):
    before = (finished[0] / "journal.jsonl").read_bytes()
    assert main(["explore", "--out", str(finished[0])]) == 2
    assert "already holds a run" in capsys.readouterr().err
    assert (finished[0] / "journal.jsonl").read_bytes() == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("robot", "flaws"),
    [
        ("panda", Flaws()),
        ("pr2", Flaws(offset=pose((0.006, -0.006, 0.006), (0, 0, np.radians(-3))))),
        ("pr2", Flaws(ignores_tolerances=True, lag=0.1, friction={"drawer": 25.0})),
    ],
)
def test_flaws_lead_to_no_false_lock(robot, flaws):
    with Workbench(robot=robot, flaws=flaws) as bench:
        bench.assert_finds_the_key()
        bench.assert_within_limits()


@pytest.mark.slow
@pytest.mark.parametrize("scene", ["bolt", "office", "lockbox", "filing-cabinet"])
def test_the_arm_solves_each_shipped_scene(scene):
    run = explore((scene, "pr2"), seed=1)
    assert run["solved"]
    assert run["peak_force"] < 60


def test_an_earlier_run_that_missed_a_handle_does_not_keep_a_new_one_from_it(tmp_path):
    settings, earlier = settings_for("cabinet", "pr2", "maxce", 1), RunFolder(tmp_path)
    earlier.create(settings)
    for number in range(1, 5):
        at = {"key": 0.0, "drawer": 0.0}
        earlier.append(Record(number, "drawer", 0.25, "", at, 0.0, None, "", Ending.MISSED))
    knowledge = Knowledge(plan_settings("cabinet", "pr2", "maxce", 1, knowledge=tmp_path))
    assert knowledge.next_request("drawer").joint == "drawer"


@pytest.mark.parametrize("edit", [{"name": "tray"}, {"upper": 0.4}])
def test_a_run_is_not_resumed_in_an_edited_scene(edit, tmp_path, capsys):
    settings = settings_for("cabinet", "pr2", "maxce", 1)
    joints = [settings.joint("key"), replace(settings.joint("drawer"), **edit)]
    RunFolder(tmp_path).create(replace(settings, joints=joints))
    assert main(["explore", "--resume", "--out", str(tmp_path)]) == 2
    assert "has changed since the run began, in drawer" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs xvfb-run for a display")
def test_a_window_changes_nothing_in_the_run(tmp_path):
    for name, options in (("seen", ["--gui"]), ("unseen", [])):
        command = ["xvfb-run", "-a", *COMMAND, "--max-attempts", "1", "--out", tmp_path / name]
        done = subprocess.run([*command, *options], capture_output=True, text=True, timeout=250)
        assert done.returncode == 0 and done.stdout.splitlines()[-1].startswith("Report:")
    assert RunFolder(tmp_path / "seen").records() == RunFolder(tmp_path / "unseen").records()
