"""Run perception again over recorded readings."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from dependency_explorer.attempts import Attempt, Ending, Record
from dependency_explorer.errors import InputError
from dependency_explorer.perception.perceiver import Perceiver
from dependency_explorer.robot.hardware import ArmState
from dependency_explorer.runs.knowledge import Knowledge


class Sighting(NamedTuple):
    """Where a tracker saw a joint of the furniture."""

    joint: str
    position: float
    time: float


Event: TypeAlias = ArmState | Sighting | Attempt


class Replayed(NamedTuple):
    """`attempt` is None for a record that had to be taken from the live run's journal."""

    record: Record
    attempt: Attempt | None


def replay(
    events: Iterable[Event], perceiver: Perceiver, journal: Mapping[int, Record]
) -> Iterator[Replayed]:
    """Every attempt once, in order.

    Where the recording lacks an attempt or its readings, as when it began late or the run was
    resumed, the live run's observation in `journal` stands in.
    """
    count = 0
    for attempt, record in _observe(events, perceiver):
        live = journal.get(record.number, record)
        # An attempt that a crash kept out of the journal was made again under the same number.
        if record.number <= count or live.time != record.time:
            continue
        for number in range(count + 1, record.number):
            if number not in journal:
                raise InputError(f"the recording lacks attempt {number}; record its journal too")
            yield Replayed(journal[number], None)
        count, unrecorded = record.number, live.features and not record.features
        yield Replayed(live, None) if unrecorded else Replayed(record, attempt)
    while (count := count + 1) in journal:
        yield Replayed(journal[count], None)


def stop_reason(knowledge: Knowledge, last: Attempt | None, live: str | None) -> str | None:
    """Why the run stops here. Only the `live` reason tells of a goal's own joint or budget."""
    if last and last.ending is Ending.INTERRUPTED:
        return "fault" if last.fault else "cancelled"
    if live in ("opened", "budget", "cancelled"):
        return live
    return "unfinished" if knowledge.next_request() else knowledge.stop_reason


def _observe(events: Iterable[Event], perceiver: Perceiver) -> Iterator[tuple[Attempt, Record]]:
    """An attempt's message may overtake its last readings, and then waits for them."""
    waiting: deque[Attempt] = deque()
    for event in events:
        if isinstance(event, ArmState):
            perceiver.add(event)
        elif isinstance(event, Sighting):
            perceiver.track(*event)
        else:
            waiting.append(event)
        while waiting and (perceiver.time >= waiting[0].ended or len(waiting) > 1):
            yield waiting[0], perceiver.observe(waiting.popleft())
    for attempt in waiting:
        yield attempt, perceiver.observe(attempt)
