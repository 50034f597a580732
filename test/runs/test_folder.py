"""The journal loses nothing, and knowledge follows from it alone."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from dependency_explorer.attempts import Ending, Record
from dependency_explorer.errors import ExplorerError, InputError
from dependency_explorer.locks import Action
from dependency_explorer.runs.folder import RunFolder, Settings, WorkableJoint
from dependency_explorer.runs.knowledge import Knowledge, trusted
from dependency_explorer.runs.obstructions import is_futile
from dependency_explorer.runs.words import describe_result

JOINTS = [
    WorkableJoint("key", "rad", 0.0, 3.14, 0.0, 0.0, 0.09, [0.8, 0.0, 0.9]),
    WorkableJoint("tiroir à clé", "m", 0.0, 0.25, 0.0, 0.0, 0.01, [0.8, 0.0, 0.8]),
]
KEY, DRAWER = (joint.name for joint in JOINTS)
SETTINGS = Settings("cabinet", "pr2", "maxce", 0, JOINTS, {"lid": "it is out of reach"})


def record(number, joint=DRAWER, moved=False, **changes):
    at = {KEY: 0.0, DRAWER: 0.0}
    made = Record(number, joint, 0.1, "", at, 0.0, moved, "", features={"travel": 0.1})
    return replace(made, **changes)


def missed(number, joint=KEY):
    return record(number, joint, None, ending=Ending.MISSED, features={}, note="missed")


@pytest.fixture
def folder(tmp_path):
    made = RunFolder(tmp_path / "run")
    made.create(replace(SETTINGS, earlier=[record(1)]))
    made.append(record(1, path=[0.0, 0.1], effort=[1.0, 2.0]))
    made.append(record(2))
    return made


def test_what_is_written_is_read_back(folder):
    assert folder.settings() == replace(SETTINGS, earlier=[record(1)])
    assert folder.records() == [record(1, path=[0.0, 0.1], effort=[1.0, 2.0]), record(2)]
    assert [json.loads(line)["version"] for line in folder.journal.open()] == [1, 1]


def test_a_run_that_does_not_say_what_it_ran_on_opens_whole(folder):
    file, settings = folder.path / "run.json", folder.settings()
    stored = json.loads(file.read_text())
    del stored["ran_on"]
    file.write_text(json.dumps(stored))
    assert (folder.settings(), folder.ran_on()) == (settings, "")


@pytest.mark.parametrize("limit", ["NaN", "null"])
def test_a_limit_that_is_no_number_is_damage(folder, limit):
    file = folder.path / "run.json"
    file.write_text(file.read_text().replace("3.14", limit))
    with pytest.raises(InputError, match="is damaged"):
        folder.settings()


@pytest.mark.parametrize("changes", [{"joint": "lid"}, {"positions": {KEY: 0.0}}])
def test_an_observation_of_other_joints_is_named(changes):
    with pytest.raises(InputError, match="observation 1 names other joints"):
        Knowledge(SETTINGS, [record(1, **changes)])


def test_a_journal_torn_at_any_byte_keeps_its_whole_lines_and_goes_on(folder):
    whole = folder.journal.read_bytes()
    first_end = whole.index(b"\n")
    for size in [*range(0, len(whole), 13), first_end, len(whole) - 1]:
        folder.journal.write_bytes(whole[:size])
        kept = (size >= first_end) + (size >= len(whole) - 1)
        assert len(folder.records()) == kept
        folder.append(record(kept + 1))
        assert [r.number for r in folder.records()] == list(range(1, kept + 2))


def test_a_damaged_line_and_a_newer_version_are_named(folder):
    lines = folder.journal.read_text().splitlines(keepends=True)
    folder.journal.write_text("{oops\n" + lines[1])
    with pytest.raises(InputError, match="line 1"):
        folder.records()
    folder.journal.write_text(lines[0].replace('"version": 1', '"version": 2'))
    with pytest.raises(InputError, match="version is 2"):
        folder.records()


def test_a_run_is_never_overwritten(folder):
    with pytest.raises(InputError, match="already holds a run"):
        folder.create(SETTINGS)


def test_two_runs_cannot_share_a_journal(folder):
    other = RunFolder(folder.path)
    other.records()
    folder.append(record(3))
    with pytest.raises(ExplorerError, match="another run"):
        other.append(record(3))
    assert len(folder.records()) == 3


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_named(tmp_path):
    (tmp_path / "journal.jsonl").symlink_to("/dev/full")
    with pytest.raises(ExplorerError, match="No space left"):
        RunFolder(tmp_path).append(record(1))


def test_a_record_counts_once():
    knowledge = Knowledge(SETTINGS, [record(1)])
    chance = knowledge.explorer.belief.p_locks(KEY, DRAWER)
    assert knowledge.take(record(1)) is False
    assert knowledge.explorer.belief.p_locks(KEY, DRAWER) == chance
    with pytest.raises(ExplorerError, match="observation 3"):
        knowledge.take(record(3))


def test_a_displaced_joint_voids_the_verdicts_since_it_was_last_held():
    records = [record(1), record(2, KEY, True), record(3), record(4, KEY, True, displaced=[KEY])]
    assert [r.number for r in trusted(records)] == [1, 2, 4]
    without = Knowledge(SETTINGS, [*records[:2], record(3, KEY, True)]).explorer.belief
    belief = Knowledge(SETTINGS, records).explorer.belief
    assert belief.p_locks(KEY, DRAWER) == pytest.approx(without.p_locks(KEY, DRAWER))


def test_a_joint_that_cannot_be_found_again_stops_the_run():
    knowledge = Knowledge(SETTINGS, [record(1, KEY, True), missed(2), missed(3)])
    assert knowledge.next_request() is None
    assert knowledge.stop_reason == "lost_joint"


def test_joints_without_a_verdict_are_never_called_free():
    result = Knowledge(SETTINGS, [missed(1), missed(2)]).result("exhausted")
    assert (result["free"], result["locks"]) == ([], [])
    assert result["untested"] == {"lid": "it is out of reach", KEY: "missed"}
    assert "lid was not tested: it is out of reach." in describe_result(result, SETTINGS)


def test_a_joint_in_the_way_is_moved_back_once():
    def move(number, joint, key, drawer, target, position):
        at = {KEY: key, DRAWER: drawer}
        return record(number, joint, True, positions=at, target=target, position=position)

    knowledge = Knowledge(
        SETTINGS,
        [move(1, KEY, 0, 0, 3, 3), move(2, DRAWER, 3, 0, 0.2, 0.2), move(3, KEY, 3, 0.2, 0, 1)],
    )
    for joint, target in [(KEY, 3), (DRAWER, 0), (KEY, 0)]:
        request = knowledge.next_request()
        assert (request.joint, request.target) == (joint, target)
        knowledge.take(move(request.number, joint, *request.positions.values(), target, target))
    assert "Undo" not in knowledge.next_request().reason


def test_a_move_that_hides_a_handle_is_undone_once():
    turned = {KEY: 3.0, DRAWER: 0.0}
    turn = record(1, KEY, True, target=3.0, position=3.0)
    hidden = replace(missed(2, DRAWER), ending=Ending.UNREACHABLE, positions=turned)
    knowledge = Knowledge(SETTINGS, [turn, hidden])
    request = knowledge.next_request(DRAWER)
    assert (request.joint, request.target) == (KEY, 0.0)
    knowledge.take(record(3, KEY, True, positions=turned, target=0.0, reason=request.reason))
    assert knowledge.next_request(DRAWER).joint == DRAWER
    knowledge.take(replace(turn, number=4))
    knowledge.take(replace(hidden, number=5))
    assert (knowledge.next_request(DRAWER), knowledge.stop_reason) == (None, "exhausted")


@pytest.mark.parametrize(
    ("position", "target", "futile"),
    [(0.5, 2.0, False), (0.5, 0.0, False), (1.5, 0.0, False), (3.0, 0.0, True), (3.0, 3.1, False)],
)
def test_only_a_push_that_got_nowhere_is_not_repeated(position, target, futile):
    last = record(1, KEY, True, positions={KEY: 3.0, DRAWER: 0.0}, target=0.7, position=position)
    joints = {joint.name: joint for joint in JOINTS}
    assert is_futile(Action(KEY, target), [last], joints) is futile
