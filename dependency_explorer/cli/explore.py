"""`dependency-explorer explore`: the main job, in simulation."""

import argparse
from dataclasses import fields
from pathlib import Path

from dependency_explorer.cli.options import Commands, at_least
from dependency_explorer.errors import InputError
from dependency_explorer.runs.options import INHERITED, Options, fresh_folder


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
    options = _options({f.name: getattr(args, f.name) for f in fields(Options) if f.name in args})
    if not args.ros:
        from dependency_explorer.cli._explore_locally import explore

        return explore(options, args.video)
    if args.video:
        raise InputError("--video records only a run without --ros; over ROS, record a bag")
    from dependency_explorer.nodes import single_process

    return single_process.explore(options)


def _options(given: dict) -> Options:
    from dependency_explorer.runs.folder import RunFolder

    if given.get("resume"):
        if "out" not in given:
            raise InputError("--resume needs --out DIR, the folder of the run to go on with")
        stored = RunFolder(given["out"]).settings()
        for name in (*INHERITED, "knowledge"):
            if name in given and not _same(given[name], getattr(stored, name, None)):
                raise InputError(f"--resume keeps the run's own {name}; leave out --{name}")
    elif "knowledge" in given:
        # The seed draws the simulated locks, so the same furniture needs the same seed.
        earlier = RunFolder(given["knowledge"]).settings()
        given = {**{name: getattr(earlier, name) for name in INHERITED}, **given}
    return Options(**{"out": fresh_folder(), **given})


def _same(given: object, stored: object) -> bool:
    return given == stored or str(Path(str(given)).expanduser().resolve()) == stored
