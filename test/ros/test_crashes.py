"""No observation is lost, and none is counted twice."""

import resource

import pytest

pytest.importorskip("dependency_explorer_interfaces", reason="needs ROS 2: use ./run test")

from dependency_explorer_interfaces import msg

from dependency_explorer.nodes import decode, topics

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("victim", ["belief", "perception", "action_selection", "arm"])
def test_a_node_that_is_killed_in_mid_pull_can_be_started_again(system, victim):
    observations = system.listen(msg.Observation, topics.OBSERVATION)
    attempts = system.listen(msg.Attempt, topics.ATTEMPT)
    system.start(flaw="slow_motion")
    goal = system.explore(max_attempts=2)
    system.await_pull()
    system.kill(victim)
    system.recover()
    if victim == "arm":
        assert "the arm node" in system.outcome(goal)[1].finding.fault
    else:
        system.until(lambda: attempts)

    restarted = victim == "action_selection"
    system.start(victim, resume=True, autostart=restarted, exit_when_done=restarted, max_attempts=2)
    if restarted:
        assert system.exit_code(victim) == 0
    else:
        system.outcome(system.explore(max_attempts=2) if victim == "arm" else goal)

    records = system.records()
    assert system.result()["stop_reason"] == "budget"
    assert [record.number for record in records] == [1, 2]
    assert list(map(decode.record, observations)) == records
    assert len(attempts) == 2
    # The readings of the pull died with perception.
    assert records[0].moved is (None if victim == "perception" else False)
    system.assert_force_stayed_safe()


def test_a_run_that_is_killed_whole_resumes_past_a_torn_line(system):
    journal = system.listen(msg.Observation, topics.JOURNAL)
    system.explore_command()
    system.until(lambda: len(journal) >= 2)
    system.kill("explore")
    before = system.records()
    assert before[:2] == list(map(decode.record, journal[:2]))
    with (system.out / "journal.jsonl").open("a") as file:
        file.write('{"version": 1, "numb')

    system.explore_command()
    assert system.exit_code("explore") == 2
    assert "already holds a run" in system.log("explore")
    system.explore_command("--resume")
    assert system.exit_code("explore") == 0
    assert system.records()[: len(before)] == before
    system.assert_found_the_lock()


def test_a_journal_that_cannot_grow_stops_the_run_with_a_clear_error(system):
    system.start()
    system.until(lambda: system.status("action_selection") == "ready for a goal")
    # Past this limit a write fails as it does on a full disk.
    resource.prlimit(system.processes["belief"].pid, resource.RLIMIT_FSIZE, (300, 300))
    finding = system.outcome(system.explore())[1].finding
    assert finding.stop_reason == "fault"
    assert finding.fault.startswith(f"cannot write {system.out / 'journal.jsonl'}")
    assert system.exit_code("belief") == 1
    assert system.records() == []
