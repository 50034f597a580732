"""`dependency-explorer explore`: the main job, in simulation."""

import argparse
from dataclasses import fields
from pathlib import Path

from dependency_explorer.cli.options import Commands, at_least
from dependency_explorer.errors import InputError
from dependency_explorer.runs.options import Options, fresh_folder, inherit


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "explore",
        help="let a simulated arm find out what locks what",
        description="Let a simulated arm find out which joints of a scene lock which.",
        argument_default=argparse.SUPPRESS,
    )
    add = parser.add_argument
    add(
        "--scene",
        metavar="NAME|FILE",
        help="cabinet (default), office, lockbox, filing-cabinet, bolt, or a scene file",
    )
    add("--robot", metavar="NAME|FILE", help="pr2 (default), panda, or a robot file")
    add("--seed", type=at_least(0), metavar="N", help="draws the locks and the noise (default: 0)")
    add("--strategy", metavar="S", help="maxce (default), minh, mix or random")
    add("--out", type=Path, metavar="DIR", help="the run's folder (default: a new one in runs/)")
    add("--gui", action="store_true", help="show PyBullet's window")
    add("--ros", action="store_true", default=False, help="run as ROS 2 nodes, on loopback only")
    add("--resume", action="store_true", help="go on with the run in --out")
    add("--open", dest="open_joint", metavar="JOINT", help="explore only until JOINT is open")
    add("--knowledge", type=Path, metavar="DIR", help="start from what an earlier run learned")
    add("--classifier", type=Path, metavar="FILE", help="judge attempts by a calibrated classifier")
    add("--max-attempts", type=at_least(1), metavar="N", help="(default: 50 for each joint)")
    add("--video", type=Path, default=None, metavar="FILE", help="record the run, as .gif or .mp4")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    given = {f.name: getattr(args, f.name) for f in fields(Options) if f.name in args}
    options = Options(**{"out": fresh_folder(), **inherit(given, "simulator")})
    if not args.ros:
        from dependency_explorer.cli._explore_locally import explore

        return explore(options, args.video)
    if args.video:
        raise InputError("--video records only a run without --ros; over ROS, record a bag")
    from dependency_explorer.nodes import single_process

    return single_process.explore(options)
