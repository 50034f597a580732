import sys
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image, ImageSequence

from dependency_explorer.errors import Cancelled, InputError, MissingExtraError
from dependency_explorer.geometry import pose
from dependency_explorer.scene.bullet import Body, connect
from dependency_explorer.scene.model import Shape
from dependency_explorer.views import video
from dependency_explorer.views.camera import FILL, Camera
from dependency_explorer.views.layers import render
from dependency_explorer.views.picture import draw_scene
from dependency_explorer.views.stage import Stage
from dependency_explorer.views.style import FREE, LINK, shorten
from dependency_explorer.views.travel import DIAL_RADIUS, travel_points
from dependency_explorer.views.video import VideoRecorder


@given(arrays(float, (6, 3), elements=st.floats(-3, 3)), st.floats(-4, 4), st.floats(0.5, 2))
def test_the_camera_sees_every_point_and_wastes_no_room(points, azimuth, aspect):
    points = np.vstack([points, np.eye(3), -np.eye(3)])
    pixels = Camera.framing(points, azimuth, 0.3, aspect).project(points, 100)
    shares = np.abs(pixels / (100 * aspect, 100) * 2 - 1)
    assert shares.max() == pytest.approx(FILL)


def test_projection_agrees_with_the_renderer(cabinet):
    place = np.array([0.6, -0.4, 0.5])
    ball = Shape("sphere", (0.02,), pose(place), (1.0, 0.0, 1.0, 1.0))
    with closing(Stage(replace(cabinet, obstacles=(ball,)), None, (400, 300))) as stage:
        red, green, blue = np.array(stage.draw({}), dtype=int).T
    found = np.argwhere((red > green + 80) & (blue > green + 80)).mean(axis=0) + 0.5
    assert found == pytest.approx(stage.camera.project(place, 300), abs=1.5)


@pytest.mark.parametrize("yaw", [0.0, 1.6, 3.1, -2.0])
def test_the_camera_stands_on_the_side_of_the_handles(cabinet, pr2, yaw):
    scene = replace(cabinet, pose=pose((1.5, 0, 0), (0, 0, yaw)))
    with closing(Stage(scene, pr2, (80, 60))) as stage:
        grasp = scene.grasp_pose("drawer", scene.start)
        assert (stage.camera.eye - grasp[:3, 3]) @ grasp[:3, 0] < -0.2


def test_only_an_annotated_picture_shows_axes_and_travel(cabinet, pr2):
    plain, annotated = (draw_scene(cabinet, pr2, annotate=on) for on in (False, True))
    assert plain.dtype == np.uint8 and plain.shape == annotated.shape == (768, 1024, 3)
    for color in (LINK, FREE):
        assert not (plain == color).all(axis=2).any()
        assert (annotated[:700] == color).all(axis=2).sum() > 20


def test_layers_give_the_picture_of_one_whole_world(cabinet, pr2):
    with closing(Stage(cabinet, pr2, (160, 120))) as stage:
        stage.draw({})
        layered = np.array(stage.draw({"drawer": 0.25}, width=0.0))
    client = connect()
    Body(client, pr2.model, pr2.base).set_positions(dict(zip(pr2.joints, pr2.home, strict=True)))
    Body(client, cabinet.model, cabinet.pose).set_positions({"drawer": 0.25})
    image, depth = render(client, stage.camera, (160, 120))
    client.disconnect()
    solid = np.isfinite(depth)
    assert solid.mean() > 0.2
    assert (layered == np.array(image)).all(axis=2)[solid].mean() > 0.995


def test_travel_follows_a_handle_and_circles_a_key(cabinet):
    way = travel_points(cabinet, "drawer", {"key": 1.0, "drawer": 0.05}, np.array([0.2]))
    assert way[0] == pytest.approx(cabinet.grasp_pose("drawer", {"drawer": 0.2})[:3, 3])
    dial, turned = (
        travel_points(cabinet, "key", {"key": key, "drawer": 0.0}, np.array([0, np.pi]))
        for key in (0.0, 1.0)
    )
    assert np.linalg.norm(dial[0] - dial[1]) == pytest.approx(2 * DIAL_RADIUS)
    assert turned == pytest.approx(dial)


@given(st.text("aü鍵 \n\t"), st.integers(3, 30))
def test_a_shortened_name_fits_on_one_line(name, length):
    assert len(shorten(name, length)) <= length and "\n" not in shorten(name, length)


@pytest.fixture
def film(cabinet, pr2, monkeypatch):
    monkeypatch.setattr(video, "PICTURE", (160, 128))
    monkeypatch.setattr(video, "MOST_FRAMES", 8)

    def film(path, seconds, ending=None):
        with VideoRecorder(path, cabinet, pr2) as recorder:
            for time in np.arange(0, seconds, 1 / 60):
                drawer = {"drawer": 0.25 * time / seconds}
                recorder.add(100 + time, pr2.home, 0.02, drawer, r"Schlüssel $\oops{ <b>")
            if ending:
                raise ending

    return film


@pytest.mark.parametrize("seconds", [2, 150])
def test_a_longer_run_plays_faster_from_start_to_end(film, tmp_path, seconds):
    film(tmp_path / "new" / "run.GIF", seconds)
    assert [file.name for file in (tmp_path / "new").iterdir()] == ["run.GIF"]
    with Image.open(tmp_path / "new" / "run.GIF") as gif:
        frames = [np.array(frame.convert("RGB"))[30:128] for frame in ImageSequence.Iterator(gif)]
    assert 5 <= len(frames) <= 9
    assert (frames[0] != frames[-1]).mean() > 0.02


def test_an_interrupted_run_keeps_its_video(film, tmp_path):
    ffmpeg = pytest.importorskip("imageio_ffmpeg")
    with pytest.raises(Cancelled):
        film(tmp_path / "run.mp4", 1, Cancelled)
    frames, _ = ffmpeg.count_frames_and_secs(str(tmp_path / "run.mp4"))
    assert frames == 5 + round(video.LAST_FRAME_SECONDS * video.FRAME_RATE)


def test_a_run_that_never_began_leaves_an_old_video_alone(film, tmp_path):
    (tmp_path / "run.gif").write_text("old")
    film(tmp_path / "run.gif", 0)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_video_that_cannot_be_written_fails_before_the_run(film, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"\.gif or \.mp4"):
        film(tmp_path / "run.txt", 0)
    with pytest.raises(InputError, match="cannot write"):
        film(tmp_path / "file" / "run.gif", 0)
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    with pytest.raises(MissingExtraError, match="'video' extra"):
        film(tmp_path / "run.mp4", 0)


def test_moving_parts_without_a_colour_stand_out_from_their_carcass(cabinet):
    links = {name: replace(link, visuals=()) for name, link in cabinet.model.links.items()}
    links = {
        name: replace(
            link, collisions=tuple(replace(s, color=Shape.color) for s in link.collisions)
        )
        for name, link in links.items()
    }
    grey = replace(cabinet, model=replace(cabinet.model, links=links))
    with closing(Stage(grey, None, (160, 120), close_up=True)) as stage:
        red, _, blue = np.array(stage.draw({}), dtype=int).T
    assert (blue > red + 25).mean() > 0.03
