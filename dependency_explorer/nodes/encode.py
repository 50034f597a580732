"""From plain types to messages. rclpy insists on built-in floats, hence the casts."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from builtin_interfaces.msg import Duration, Time
from dependency_explorer_interfaces import msg

from dependency_explorer.attempts import Attempt, Record, Request
from dependency_explorer.nodes.decode import VERDICTS
from dependency_explorer.runs.folder import Settings
from dependency_explorer.runs.knowledge import Knowledge


def duration(seconds: float) -> Duration:
    sec, nanosec = divmod(round(seconds * 1e9), 10**9)
    return Duration(sec=sec, nanosec=nanosec)


def stamp(seconds: float) -> Time:
    sec, nanosec = divmod(round(seconds * 1e9), 10**9)
    return Time(sec=sec, nanosec=nanosec)


def floats(values: Iterable[float]) -> list[float]:
    return [float(value) for value in values]


def named_values(values: Mapping[str, float]) -> list[msg.NamedValue]:
    return [msg.NamedValue(name=name, value=float(value)) for name, value in values.items()]


def run(run_id: int, folder: Path, settings: Settings) -> msg.Run:
    joints = [
        msg.WorkableJoint(
            name=joint.name,
            unit=joint.unit,
            lower=float(joint.lower),
            upper=float(joint.upper),
            start=float(joint.start),
            shut=float(joint.shut),
            min_travel=float(joint.min_travel),
            location=floats(joint.location),
        )
        for joint in settings.joints
    ]
    return msg.Run(
        id=run_id,
        folder=str(folder),
        scene=settings.scene,
        robot=settings.robot,
        strategy=settings.strategy,
        seed=settings.seed,
        joints=joints,
        untested=list(settings.untested),
        untested_reasons=list(settings.untested.values()),
        earlier=[observation(0, record) for record in settings.earlier],
    )


def request(run_id: int, asked: Request | Record) -> msg.Request:
    return msg.Request(
        run=run_id,
        number=asked.number,
        joint=asked.joint,
        target=float(asked.target),
        positions=named_values(asked.positions),
        reason=asked.reason,
    )


def attempt(run_id: int, made: Attempt) -> msg.Attempt:
    return msg.Attempt(
        request=request(run_id, made.request),
        ending=made.ending.value,
        position=float(made.position),
        started=float(made.started),
        ended=float(made.ended),
        tare=_intervals([made.tare] if made.tare else []),
        hold=_intervals([made.hold] if made.hold else []),
        fault=made.fault,
    )


def observation(run_id: int, record: Record) -> msg.Observation:
    return msg.Observation(
        request=request(run_id, record),
        verdict=VERDICTS.index(record.moved),
        note=record.note,
        ending=record.ending.value,
        position=float(record.position),
        time=float(record.time),
        path=floats(record.path),
        effort=floats(record.effort),
        peak_force=float(record.peak_force),
        peak_torque=float(record.peak_torque),
        features=named_values(record.features),
        displaced=record.displaced,
    )


def belief(run_id: int, knowledge: Knowledge) -> msg.Belief:
    chances, positions = knowledge.explorer.belief, knowledge.positions
    joints = [joint.name for joint in knowledge.settings.joints]
    return msg.Belief(
        run=run_id,
        observations=len(knowledge.records),
        joints=joints,
        positions=floats(positions[name] for name in joints),
        p_free=floats(chances.p_free(name, positions) for name in joints),
        p_seized=floats(chances.p_seized(name) for name in joints),
        p_locks=floats(chances.lock_matrix().T.flat),
        entropy=float(chances.entropy()),
        locks=_locks(knowledge.result("unfinished")),
    )


def finding(result: Mapping[str, Any], summary: list[str]) -> msg.Finding:
    return msg.Finding(
        locks=_locks(result),
        attempts=result["attempts"],
        peak_force=float(result["peak_force"]),
        stop_reason=result["stop_reason"],
        fault=result.get("fault", ""),
        summary=summary,
    )


def _locks(result: Mapping[str, Any]) -> list[msg.Lock]:
    return [
        msg.Lock(
            joint=lock["joint"],
            master=lock["master"],
            probability=float(lock["probability"]),
            free_between=_intervals(lock["free_between"]),
        )
        for lock in result["locks"]
    ]


def _intervals(ranges: Iterable[tuple[float, float]]) -> list[msg.Interval]:
    return [msg.Interval(lower=float(lower), upper=float(upper)) for lower, upper in ranges]
