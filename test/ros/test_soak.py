import sys
from pathlib import Path

import pytest

ATTEMPTS = 500


def megabytes(process):
    pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
    return pages * 4096 / 1e6


@pytest.mark.slow
@pytest.mark.timeout(3 * 3600)
def test_500_attempts_in_flat_memory_also_with_every_core_busy(system):
    system.start("simulator", "arm", "perception", "belief")
    system.start("action_selection", script="endless_selection.py")
    nodes, progress = dict(system.processes), []
    goal = system.explore(lambda m: progress.append(m.feedback.progress), max_attempts=ATTEMPTS)
    ending = goal.get_result_async()

    def reach(count):
        for number in range(len(progress), count + 1):
            system.until(lambda number=number: len(progress) >= number or ending.done())
            assert len(progress) >= number, ending.result().result.finding.fault
        memory = {name: round(megabytes(process), 1) for name, process in nodes.items()}
        print(f"MB at attempt {count}: {memory}", flush=True)
        return memory

    # By then perception's buffer, which holds five minutes, is full.
    settled = reach(150)
    for name in ("busy_1", "busy_2"):
        system.spawn(name, sys.executable, "-c", "while True: pass")
    reach(165)
    system.kill("busy_1", "busy_2")
    reach(325)
    final = reach(ATTEMPTS)

    assert system.wait(ending).result.finding.stop_reason == "budget"
    assert [record.moved for record in system.records()] == [True] * ATTEMPTS
    assert all(final[name] - settled[name] < 15 for name in nodes)
    system.assert_force_stayed_safe()
