"""`dependency-explorer scene record`: write down where a person guides the hand."""

import argparse
import re
import shlex
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from dependency_explorer.cli.options import Commands, at_least
from dependency_explorer.errors import Cancelled, InputError

if TYPE_CHECKING:
    from dependency_explorer.arrays import Array


def add_actions(actions: Commands) -> None:
    summary = "record a handle's track while you guide the hand; the arm is sent no command"
    parser = actions.add_parser("record", help=summary, description=summary)
    option = parser.add_argument
    option("track", type=Path, metavar="TRACK", help="the CSV file to write; it must be new")
    option("--robot", default="pr2", help="a name or a file (default: pr2)")
    option("--namespace", default="", type=_namespace, help="the namespace of the robot's topics")
    option("--timeout", type=at_least(1), default=10, help="seconds to wait for it (default: 10)")
    parser.set_defaults(run=_record)


def _namespace(text: str) -> str:
    if not re.fullmatch(r"(/[A-Za-z_]\w*)*", name := f"/{text.strip('/')}".rstrip("/"), re.ASCII):
        raise argparse.ArgumentTypeError(f"{text!r} is no ROS namespace; one is /lab/left_arm")
    return name


def _record(args: argparse.Namespace) -> None:
    from dependency_explorer.nodes.main import require_ros, ros_session

    track = args.track.expanduser()
    if track.exists():
        raise InputError(f"{track} exists; name a new file")
    require_ros()
    from dependency_explorer.nodes.recorder import RecorderNode

    with (
        ros_session() as stopping,
        closing(RecorderNode(args.namespace, stopping, args.timeout)) as node,
    ):
        _write_track(track, node.poses(node.load_robot(args.robot)))
    fit = ["scene", "fit", str(track), "--robot", args.robot, "-o", "scene.yaml"]
    print(f"Next: dependency-explorer {shlex.join(fit)}")


def _write_track(path: Path, poses: Iterable[tuple[float, "Array"]]) -> None:
    """Each row reaches the file at once, so that however this ends, what was recorded stays."""
    from transforms3d.quaternions import mat2quat

    rows = 0
    with path.open("x", encoding="utf-8", buffering=1) as file:
        try:
            file.write("time,x,y,z,qx,qy,qz,qw\n")
            for time, pose in poses:
                if not rows:
                    print(
                        "Recording. Guide the handle from shut to open, then press Ctrl-C.",
                        flush=True,
                    )
                real, *imaginary = mat2quat(pose[:3, :3])
                file.write(
                    ",".join(f"{v:.5f}" for v in (time, *pose[:3, 3], *imaginary, real)) + "\n"
                )
                rows += 1
        finally:
            if rows:
                place = ", ".join(f"{value:.4f}" for value in pose[:3, 3])
                print(f"Wrote {rows} points to {path}. The last is at {place}.")
            else:
                path.unlink()
    if not rows:
        raise Cancelled
