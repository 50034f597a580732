"""`dependency-explorer replay`: perception and belief over a rosbag2 recording."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from dependency_explorer.cli.options import Commands
from dependency_explorer.errors import InputError


def register(commands: Commands) -> None:
    summary = "run perception and belief again over a rosbag2 recording"
    parser = commands.add_parser("replay", help=summary, description=summary)
    option = parser.add_argument
    option("bag", type=Path, metavar="BAG", help="a recording's folder, .mcap file or .db3 file")
    option("--out", type=Path, metavar="DIR", help="default: a new folder under runs/")
    option("--scene", help="the scene file, if it is no longer where the run had it")
    option("--robot", help="the robot file, likewise")
    option("--classifier", type=Path, metavar="FILE", help="a contact classifier for the verdicts")
    parser.set_defaults(run=_replay)


def _replay(args: argparse.Namespace) -> None:
    from dependency_explorer.evidence.contact import ContactClassifier
    from dependency_explorer.nodes.bag import open_bag
    from dependency_explorer.perception.perceiver import Perceiver
    from dependency_explorer.robot.file import load_robot, needs_description
    from dependency_explorer.runs.folder import RunFolder
    from dependency_explorer.runs.knowledge import Knowledge
    from dependency_explorer.runs.options import fresh_folder
    from dependency_explorer.runs.replay import replay, stop_reason
    from dependency_explorer.runs.words import VERDICTS, describe_attempt, describe_result
    from dependency_explorer.scene.file import load_scene
    from dependency_explorer.views.report import write_report

    folder = RunFolder((args.out or fresh_folder()).expanduser())
    folder.check_unused()
    classifier = ContactClassifier.load(args.classifier) if args.classifier else None
    with open_bag(args.bag.expanduser()) as bag:
        if bag.runs > 1:
            print(f"The recording holds {bag.runs} runs; this is the last.", file=sys.stderr)
        settings = replace(
            bag.settings,
            scene=_locate("scene", args.scene, bag.settings.scene),
            robot=_locate("robot", args.robot, bag.settings.robot),
        )
        scene = load_scene(settings.scene)
        if absent := [joint.name for joint in settings.joints if joint.name not in scene.joints]:
            raise InputError(f"{settings.scene} lacks joints of this run: {', '.join(absent)}")
        description = bag.robot_description() if needs_description(settings.robot) else None
        robot = load_robot(settings.robot, description)
        knowledge, last = Knowledge(settings), None
        for record, last in replay(
            bag.events(robot), Perceiver(robot, scene, classifier), bag.journal
        ):
            knowledge.take(record)
            live, remark = bag.journal.get(record.number, record), ""
            if last is None:
                remark = "  [not in the recording: as observed live]"
            elif live.moved != record.moved:
                remark = f"  [live: {VERDICTS[live.moved]}]"
            print(describe_attempt(knowledge) + remark, flush=True)

    # Only now, so that a recording which fails half way leaves no half run behind.
    folder.create(settings)
    for record in knowledge.records:
        folder.append(record)
    reason = stop_reason(knowledge, last, bag.stop_reasons.get(len(knowledge.records)))
    result = knowledge.result(reason, last.fault if last else "")
    folder.write_result(result)
    print("", *describe_result(result, settings), f"Report: {write_report(folder.path)}", sep="\n")


def _locate(kind: str, given: str | None, recorded: str) -> str:
    from dependency_explorer.paths import find_config

    try:
        path = find_config(kind, given or recorded)
    except InputError as error:
        raise InputError(f"{error}; say where it is with --{kind}") from error
    return str(path) if given else recorded
