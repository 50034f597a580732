"""The monitor node: shows the belief in RViz. A run goes on without it."""

from array import array
from collections.abc import Iterable

import numpy as np
from dependency_explorer_interfaces import msg
from geometry_msgs.msg import Point, Pose, Quaternion, Vector3
from sensor_msgs.msg import Image
from std_msgs.msg import ColorRGBA, Header
from transforms3d.quaternions import mat2quat
from visualization_msgs.msg import Marker, MarkerArray

from dependency_explorer.errors import InputError
from dependency_explorer.nodes import decode, encode, topics
from dependency_explorer.nodes.base import ExplorerNode, latched
from dependency_explorer.scene.file import load_scene
from dependency_explorer.views import markers
from dependency_explorer.views.belief_image import draw_belief
from dependency_explorer.views.snapshot import Snapshot


class MonitorNode(ExplorerNode):
    """Markers are in the frame of the robot's root link: the one frame that every robot has."""

    def start(self) -> None:
        self._scene, robot = load_scene(self.value("scene")), self.load_robot()
        # A stamp of zero means the latest transform, which suits a latched message.
        self._header, self._scene_to_root = (
            Header(frame_id=robot.model.root),
            np.linalg.inv(robot.base),
        )
        self._belief, self._request = msg.Belief(), msg.Request()
        self._entropies: dict[int, float] = {}
        self._belief_markers: list[Marker] = []
        self._markers = self.create_publisher(MarkerArray, topics.MARKERS, latched())
        self._image = self.create_publisher(Image, topics.BELIEF_IMAGE, latched())
        self.create_subscription(msg.Belief, topics.BELIEF, self._on_belief, latched(100))
        self.create_subscription(msg.Request, topics.NEXT_ATTEMPT, self._on_request, latched())
        self.await_("the belief node")

    def _on_belief(self, belief: msg.Belief) -> None:
        if strangers := set(belief.joints) - set(self._scene.joints):
            raise InputError(
                f"the run has joints that this node's scene lacks: {sorted(strangers)}"
            )
        if belief.run != self._belief.run:
            self._entropies.clear()
        self._belief, self._entropies[belief.observations] = belief, belief.entropy
        snapshot = _snapshot(belief)
        self._belief_markers = self._encode(markers.belief_markers(self._scene, snapshot))
        self._publish_markers()
        pixels = draw_belief(snapshot, self._entropies)
        height, width, channels = pixels.shape
        image = Image(header=self._header, height=height, width=width, encoding="rgb8")
        # rclpy takes an array as it is, but checks bytes one by one.
        image.step, image.data = width * channels, array("B", pixels.tobytes())
        self._image.publish(image)
        self.await_("")
        self.figures = {"observations": belief.observations}

    def _on_request(self, request: msg.Request) -> None:
        self._request = request
        if self._belief_markers:
            self._publish_markers()

    def _publish_markers(self) -> None:
        shown = [Marker(header=self._header, action=Marker.DELETEALL), *self._belief_markers]
        request, belief = self._request, self._belief
        if (request.run, request.number) == (belief.run, belief.observations + 1):
            shown += self._encode(markers.attempt_markers(self._scene, decode.request(request)))
        self._markers.publish(MarkerArray(markers=shown))

    def _encode(self, plain: list[markers.Marker]) -> list[Marker]:
        return [self._message(number, marker) for number, marker in enumerate(plain)]

    def _message(self, number: int, marker: markers.Marker) -> Marker:
        pose = self._scene_to_root @ marker.pose
        return Marker(
            header=self._header,
            ns=marker.group,
            id=number,
            type=getattr(Marker, marker.kind),
            pose=Pose(
                position=Point(**_fields("xyz", pose[:3, 3])),
                orientation=Quaternion(**_fields("wxyz", mat2quat(pose[:3, :3]))),
            ),
            scale=Vector3(**_fields("xyz", marker.scale)),
            color=ColorRGBA(**_fields("rgba", marker.color)),
            frame_locked=True,
            points=[Point(**_fields("xyz", point)) for point in marker.points],
            text=marker.text,
            mesh_resource=marker.mesh,
        )


def _fields(names: str, values: Iterable[float]) -> dict[str, float]:
    return dict(zip(names, encode.floats(values), strict=True))


def _snapshot(belief: msg.Belief) -> Snapshot:
    count = len(belief.joints)
    return Snapshot(
        belief.joints,
        dict(zip(belief.joints, belief.positions, strict=True)),
        np.array(belief.p_free),
        np.reshape(belief.p_locks, (count, count)),
        {
            (lock.master, lock.joint): [(span.lower, span.upper) for span in lock.free_between]
            for lock in belief.locks
        },
    )
