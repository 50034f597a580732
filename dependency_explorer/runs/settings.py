"""Work out a run's settings before anything moves."""

from dataclasses import replace
from pathlib import Path

from dependency_explorer.errors import InputError, unknown_name
from dependency_explorer.locks import STRATEGIES
from dependency_explorer.manipulation.reach import workable_ranges
from dependency_explorer.robot.description import Robot
from dependency_explorer.robot.file import load_robot
from dependency_explorer.runs.folder import RunFolder, Settings, WorkableJoint
from dependency_explorer.runs.knowledge import Knowledge, trusted
from dependency_explorer.runs.options import Options
from dependency_explorer.scene.file import load_scene


def plan_settings(
    scene_name: str,
    robot_name: str,
    strategy: str,
    seed: int,
    robot: Robot | None = None,
    knowledge: Path | None = None,
) -> Settings:
    """Survey what the arm can reach. `knowledge` is the folder of an earlier run to start from."""
    if strategy not in STRATEGIES:
        raise unknown_name("strategy", strategy, STRATEGIES)
    scene = load_scene(scene_name)
    joints, untested = [], {}
    for name, reach in workable_ranges(robot or load_robot(robot_name), scene).items():
        if isinstance(reach, str):
            untested[name] = reach
            continue
        joint, (lower, upper) = scene.joints[name], reach
        location = scene.grasp_pose(name, scene.start)[:3, 3].round(4).tolist()
        shut = min(max(joint.shut, lower), upper)
        joints.append(
            WorkableJoint(
                name, scene.unit(name), lower, upper, joint.start, shut, joint.min_travel, location
            )
        )
    if not joints:
        reasons = "; ".join(f"{name}: {why}" for name, why in list(untested.items())[:3])
        raise InputError(f"{scene_name}: the arm can work none of its joints ({reasons})")
    settings = Settings(
        _lasting(scene_name), _lasting(robot_name), strategy, seed, joints, untested
    )
    return _with_knowledge(settings, RunFolder(knowledge)) if knowledge else settings


def prepare_run(options: Options, robot: Robot | None = None) -> tuple[RunFolder, Settings]:
    """The folder and settings of a resumed run, or of a new one. Nothing is written yet."""
    folder = RunFolder(options.out)
    if options.resume:
        settings = folder.settings()
        _check_scene(settings)
    else:
        folder.check_unused()
        names = options.scene, options.robot, options.strategy
        settings = plan_settings(*names, options.seed, robot, options.knowledge)
    if options.open_joint:
        settings.joint(options.open_joint)
    return folder, settings


def _check_scene(settings: Settings) -> None:
    """The journal's positions mean nothing in a scene with other joints or narrower limits."""
    joints = load_scene(settings.scene).joints
    changed = {*settings.untested, *(joint.name for joint in settings.joints)} ^ set(joints) or {
        joint.name
        for joint in settings.joints
        if joint.lower < joints[joint.name].lower or joint.upper > joints[joint.name].upper
    }
    if changed:
        raise InputError(
            f"{settings.scene} has changed since the run began, in {', '.join(sorted(changed))}: "
            "undo that, or start a new run"
        )


def _lasting(name: str) -> str:
    """A name that means the same file from any working directory."""
    path = Path(name).expanduser()
    return str(path.resolve()) if path.is_file() else name


def _with_knowledge(settings: Settings, earlier: RunFolder) -> Settings:
    learned = Knowledge(earlier.settings(), earlier.records())
    before = learned.settings
    names, known = ([joint.name for joint in s.joints] for s in (settings, before))
    if set(names) != set(known):
        raise InputError(
            f"{earlier.path} explored {', '.join(known)}, but this scene has {', '.join(names)}"
        )
    # Undecided attempts tell nothing of locks, and would make this run give up where that one did.
    decided = [record for record in trusted(learned.records) if record.moved is not None]
    return replace(settings, earlier=[*learned.earlier, *decided])
