"""`dependency-explorer scene`: make and check scene files."""

import argparse
import json
import shlex
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from dependency_explorer.cli import scene_record
from dependency_explorer.cli.options import Commands
from dependency_explorer.errors import InputError

_ROBOT = "pr2"


def _output(*endings: str) -> Callable[[str], Path]:
    """A file to write. Its ending keeps a slip from replacing a model, a track or a scene."""

    def path(text: str) -> Path:
        file = Path(text).expanduser()
        if file.suffix.lower() not in endings or file.is_dir():
            raise argparse.ArgumentTypeError(f"{text}: name a file that ends in {endings[0]}")
        return file

    return path


_YAML, _PNG = _output(".yaml", ".yml"), _output(".png")


def register(commands: Commands) -> None:
    parser = commands.add_parser("scene", help="describe your own furniture")
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    for add in (_add_init, _add_check, scene_record.add_actions, _add_fit, _add_locate):
        add(actions)


def _parser(actions: Commands, name: str, summary: str, robot: bool) -> argparse.ArgumentParser:
    parser = actions.add_parser(name, help=summary, description=summary)
    if robot:
        parser.add_argument(
            "--robot", default=_ROBOT, help="a name or a file (default: %(default)s)"
        )
    return parser


def _add_init(actions: Commands) -> None:
    parser = _parser(actions, "init", "write a scene file for a URDF or xacro file", robot=True)
    option = parser.add_argument
    option("file", type=Path, metavar="FILE")
    option("-o", "--out", type=_YAML, default=Path("scene.yaml"), help="default: %(default)s")
    option("--force", action="store_true", help="replace the scene file if there is one")
    parser.set_defaults(run=_init)


def _add_check(actions: Commands) -> None:
    summary = "validate a scene, say how far the arm can work each joint, and draw it"
    parser = _parser(actions, "check", summary, robot=True)
    parser.add_argument("scene", metavar="SCENE", help="a name or a file")
    parser.add_argument(
        "--picture", type=_PNG, metavar="PNG", help="default: SCENE.check.png, beside your file"
    )
    parser.set_defaults(run=_check)


def _add_fit(actions: Commands) -> None:
    parser = _parser(actions, "fit", "find the joint that moved a handle along a track", robot=True)
    option = parser.add_argument
    option("track", type=Path, metavar="TRACK", help="rows of x y z, in metres, from shut to open")
    option("--json", action="store_true", help="print the joint as JSON")
    option(
        "-o", "--out", type=_YAML, metavar="SCENE", help="add it to this file, or start the file"
    )
    option("--name", help="the joint's name (default: the track's)")
    option("--type", choices=("prismatic", "revolute"), help="settle a track that could be either")
    option("--rides-on", metavar="JOINT", help="the joint that carries it, as a drawer does a key")
    parser.set_defaults(run=_fit)


def _add_locate(actions: Commands) -> None:
    summary = "set a scene's pose from where the hand has been"
    parser = _parser(actions, "locate", summary, robot=False)
    option = parser.add_argument
    option("scene", type=Path, metavar="SCENE", help="the file to change")
    option(
        "points",
        type=Path,
        nargs="+",
        metavar="FILE",
        help="a recording named after its joint, as drawer.csv; or a table of x, y, z, "
        "with either joint or model_x, model_y, model_z",
    )
    option("--tilt", action="store_true", help="also find roll and pitch; needs three points")
    option("--dry-run", action="store_true", help="print the pose, and leave the file as it is")
    parser.set_defaults(run=_locate)


def _warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)


def _init(args: argparse.Namespace) -> None:
    from dependency_explorer.authoring.from_urdf import draft_scene
    from dependency_explorer.authoring.scene_text import save_scene
    from dependency_explorer.robot.file import load_robot

    if args.out.exists() and not args.force:
        raise InputError(f"{args.out} exists; name another file with -o, or give --force")
    draft = draft_scene(args.file, load_robot(args.robot), args.out.resolve().parent)
    save_scene(args.out, draft.text)
    _warn(draft.warnings)
    print(f"Wrote {args.out}, with {', '.join(draft.joints)}.")
    robot = [] if args.robot == _ROBOT else ["--robot", args.robot]
    print("Next: dependency-explorer scene check", shlex.join([str(args.out), *robot]))


def _check(args: argparse.Namespace) -> int:
    from PIL import Image

    from dependency_explorer.authoring.check import describe_reach
    from dependency_explorer.authoring.from_urdf import missing_mesh_warning
    from dependency_explorer.manipulation.reach import workable_ranges
    from dependency_explorer.robot.file import load_robot
    from dependency_explorer.scene.file import load_scene, load_secrets
    from dependency_explorer.views.picture import draw_scene

    scene, robot = load_scene(args.scene), load_robot(args.robot)
    load_secrets(args.scene, seed=0)
    _warn(missing_mesh_warning(scene.model))
    ranges = workable_ranges(robot, scene)
    print("\n".join(describe_reach(scene, ranges)))
    picture = args.picture or Path(args.scene).expanduser().with_suffix(".check.png")
    picture.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(draw_scene(scene, robot, annotate=True)).save(picture, "PNG")
    print(f"Handles and axes are drawn in {picture}.")
    if all(isinstance(found, str) for found in ranges.values()):
        print("The arm can work no joint: change `pose`, or the handles.", file=sys.stderr)
        return 1
    return 0


def _fit(args: argparse.Namespace) -> None:
    from dependency_explorer.authoring.fit import fit_joint
    from dependency_explorer.authoring.track import read_track

    if not args.out and (args.name or args.rides_on):
        raise InputError("--name and --rides-on describe the joint in a scene; give -o SCENE too")
    track = read_track(args.track)
    try:
        fit = fit_joint(track, args.type)
    except InputError as error:
        raise InputError(f"{args.track}: {error}") from error
    summary = fit.summary()
    if (share := fit.outliers / len(track.points)) > 0.1 or fit.error > 0.004:
        strays = f"strays {fit.error * 1000:.0f} mm from this joint's path"
        _warn([f"the track {strays}, and {share:.0%} of it was left out; consider recording again"])
    if args.out:
        from dependency_explorer.authoring.from_track import add_joint
        from dependency_explorer.robot.file import load_robot

        name = args.name or args.track.stem
        _warn(add_joint(args.out, name, fit, load_robot(args.robot), args.rides_on))
        print(f"Added {name} to {args.out}.", file=sys.stderr)
    lines = (f"{key}: {value}" for key, value in summary.items() if value is not None)
    print(json.dumps(summary) if args.json else "\n".join(lines))


def _locate(args: argparse.Namespace) -> None:
    from dependency_explorer.authoring.locate import locate_from_files
    from dependency_explorer.authoring.scene_text import pose_line, save_scene, with_pose
    from dependency_explorer.scene.file import load_scene

    if not args.scene.is_file():
        raise InputError(f"{args.scene}: no such file; give the path of your own scene file")
    scene = load_scene(args.scene)
    found = locate_from_files(scene, args.points, args.tilt)
    print(pose_line(found.pose))
    print(f"# The {len(found.misfits)} points fit within {found.misfits.max() * 1000:.1f} mm.")
    if not args.dry_run:
        save_scene(args.scene, with_pose(args.scene, found.pose))
        print(f"# Written to {args.scene}, in place of {pose_line(scene.pose)}")
