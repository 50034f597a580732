"""A time-lapse of a run, as a GIF or an MP4."""

import textwrap
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, repeat
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw
from tqdm import tqdm

from dependency_explorer.arrays import Array
from dependency_explorer.errors import InputError, require
from dependency_explorer.robot.description import Robot
from dependency_explorer.scene.model import Positions
from dependency_explorer.scene.scene import Scene
from dependency_explorer.views.stage import Stage
from dependency_explorer.views.style import FREE, INK, RULE, WHITE, font

PICTURE = (640, 480)
CAPTION_HEIGHT = 64
FRAME_RATE = 12.5  # A GIF counts hundredths of a second, and this is eight of them.
SLOWEST_SPEED_UP = 4
MOST_FRAMES = 360
LAST_FRAME_SECONDS = 3
_LINE = 82  # Letters in a caption's second line.


class _Moment(NamedTuple):
    time: float
    arm: Array
    width: float
    furniture: Positions
    caption: str


class VideoRecorder:
    """Notes poses during a run and renders them on leaving the `with` block, however it is left.

    A longer run plays faster, so that neither memory nor rendering time grows with it.
    """

    def __init__(self, path: str | Path, scene: Scene, robot: Robot) -> None:
        self.path = Path(path).expanduser()
        self.speed_up = SLOWEST_SPEED_UP
        self._scene, self._robot = scene, robot
        self._moments: list[_Moment] = []
        self._latest: _Moment | None = None
        if self.path.suffix.lower() not in (".gif", ".mp4") or self.path.is_dir():
            raise InputError(f"{path}: a video is a file whose name ends in .gif or .mp4")
        if self.path.suffix.lower() == ".mp4":
            self._ffmpeg = require("imageio_ffmpeg", "video")

    def __enter__(self) -> "VideoRecorder":
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._drafts = TemporaryDirectory(prefix=".video-", dir=self.path.parent)
        except OSError as error:
            raise InputError(f"cannot write {self.path}: {error.strerror}") from error
        return self

    def __exit__(self, *_: object) -> None:
        with self._drafts as folder:
            if self._latest is not None:
                draft = Path(folder, "draft" + self.path.suffix.lower())
                write = self._write_gif if draft.suffix == ".gif" else self._write_mp4
                write(draft, self._frames([*self._moments, self._latest]))
                draft.replace(self.path)

    def add(
        self,
        time: float,
        arm_position: Array,
        width: float,
        furniture_positions: Positions,
        caption: str,
    ) -> None:
        """Offer the state at `time`, in seconds of robot time."""
        self._latest = _Moment(
            time, np.array(arm_position), width, dict(furniture_positions), caption
        )
        elapsed = time - self._moments[0].time if self._moments else 0.0
        if elapsed >= len(self._moments) * self.speed_up / FRAME_RATE:
            self._moments.append(self._latest)
        if len(self._moments) >= MOST_FRAMES:
            del self._moments[1::2]
            self.speed_up *= 2

    def _frames(self, moments: list[_Moment]) -> Iterator[Image.Image]:
        with closing(Stage(self._scene, self._robot, PICTURE, close_up=True)) as stage:
            shown = tqdm(moments, "video", unit="frame", leave=False, disable=None)
            for count, moment in enumerate(shown, start=1):
                picture = stage.draw(moment.furniture, moment.arm, moment.width)
                clock = f"{moment.time - moments[0].time:.0f} s, at {self.speed_up}x"
                yield _captioned(picture, moment.caption, clock, count / len(moments))

    def _write_gif(self, file: Path, frames: Iterator[Image.Image]) -> None:
        # One palette for all frames keeps still parts from flickering, and the file small.
        first = next(frames)
        palette = first.quantize(255, Image.Quantize.MAXCOVERAGE)
        images = [
            f.quantize(palette=palette, dither=Image.Dither.NONE) for f in chain([first], frames)
        ]
        durations = [1000 / FRAME_RATE] * (len(images) - 1) + [1000 * LAST_FRAME_SECONDS]
        images[0].save(file, save_all=True, append_images=images[1:], duration=durations, loop=0)

    def _write_mp4(self, file: Path, frames: Iterator[Image.Image]) -> None:
        size = (PICTURE[0], PICTURE[1] + CAPTION_HEIGHT)
        with closing(self._ffmpeg.write_frames(file, size, fps=FRAME_RATE, quality=7)) as encoder:
            encoder.send(None)
            for frame in frames:
                encoder.send(frame.tobytes())
            for still in repeat(frame.tobytes(), round(LAST_FRAME_SECONDS * FRAME_RATE)):
                encoder.send(still)


def _captioned(picture: Image.Image, caption: str, clock: str, progress: float) -> Image.Image:
    """The caption's first sentence is its headline. Of a long rest, one more sentence shows."""
    width, top = picture.size
    frame = Image.new("RGB", (width, top + CAPTION_HEIGHT), INK)
    frame.paste(picture)
    pen = ImageDraw.Draw(frame)
    headline, _, rest = caption.partition(". ")
    pen.rectangle((0, top, progress * width, top + 2), FREE)
    pen.text(
        (14, top + 28),
        textwrap.shorten(headline, 52, placeholder=" …"),
        WHITE,
        font(17, bold=True),
        "ls",
    )
    if len(rest) > _LINE:
        rest = "".join(rest.partition(". ")[:2])
    pen.text((14, top + 51), textwrap.shorten(rest, _LINE, placeholder=" …"), RULE, font(14), "ls")
    pen.text((width - 14, top + 28), clock, RULE, font(12), "rs")
    return frame
