"""From messages to plain types. Messages read from a bag do as well as rclpy's."""

from collections.abc import Iterable
from typing import Any

from dependency_explorer.attempts import Attempt, Ending, Record, Request
from dependency_explorer.robot.hardware import ArmState
from dependency_explorer.robot.readings import Readings
from dependency_explorer.runs.folder import Settings, WorkableJoint
from dependency_explorer.runs.replay import Sighting

# In the order of Observation.msg's constants.
VERDICTS = (None, True, False)


def seconds(stamp: Any) -> float:
    """A Time or a Duration."""
    return stamp.sec + stamp.nanosec * 1e-9


def named_values(messages: Iterable[Any]) -> dict[str, float]:
    return {message.name: message.value for message in messages}


def add_joint_state(readings: Readings, message: Any) -> ArmState | None:
    time = seconds(message.header.stamp)
    return readings.add_joints(time, message.name, message.position, message.effort)


def add_wrench(readings: Readings, message: Any) -> ArmState | None:
    force, torque = message.wrench.force, message.wrench.torque
    wrench = (force.x, force.y, force.z, torque.x, torque.y, torque.z)
    return readings.add_wrench(seconds(message.header.stamp), wrench, message.header.frame_id)


def sightings(message: Any) -> list[Sighting]:
    """A tracker's JointState."""
    pairs, time = zip(message.name, message.position, strict=False), seconds(message.header.stamp)
    return [Sighting(name, float(position), time) for name, position in pairs]


def settings(run: Any) -> Settings:
    joints = [
        WorkableJoint(
            j.name, j.unit, j.lower, j.upper, j.start, j.shut, j.min_travel, j.location.tolist()
        )
        for j in run.joints
    ]
    untested = dict(zip(run.untested, run.untested_reasons, strict=True))
    earlier = [record(observation) for observation in run.earlier]
    return Settings(run.scene, run.robot, run.strategy, run.seed, joints, untested, earlier)


def request(message: Any) -> Request:
    positions = named_values(message.positions)
    return Request(message.number, message.joint, message.target, positions, message.reason)


def attempt(message: Any) -> Attempt:
    return Attempt(
        request=request(message.request),
        ending=Ending(message.ending),
        position=message.position,
        started=message.started,
        ended=message.ended,
        tare=next(((span.lower, span.upper) for span in message.tare), None),
        hold=next(((span.lower, span.upper) for span in message.hold), None),
        fault=message.fault,
    )


def record(observation: Any) -> Record:
    return Record(
        **vars(request(observation.request)),
        position=observation.position,
        moved=VERDICTS[observation.verdict],
        note=observation.note,
        ending=Ending(observation.ending),
        time=observation.time,
        path=observation.path.tolist(),
        effort=observation.effort.tolist(),
        peak_force=observation.peak_force,
        peak_torque=observation.peak_torque,
        features=named_values(observation.features),
        displaced=list(observation.displaced),
    )
