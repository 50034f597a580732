"""The monitor node: shows the belief in RViz. A run goes on without it."""

from array import array
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from itertools import starmap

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
from dependency_explorer.nodes.sensors import Sensors
from dependency_explorer.robot.hardware import ArmState
from dependency_explorer.robot.hold import grasps, handle_offset
from dependency_explorer.robot.kinematics import Kinematics
from dependency_explorer.scene.file import load_scene
from dependency_explorer.views import markers
from dependency_explorer.views.belief_image import draw_belief
from dependency_explorer.views.snapshot import Snapshot

_SEEN = 0.2  # Of min_travel: a smaller move is not worth drawing again.


class MonitorNode(ExplorerNode):
    """Markers are in the frame of the robot's root link: the one frame that every robot has."""

    wake_period = 0.1

    def start(self) -> None:
        self._scene, robot = load_scene(self.value("scene")), self.load_robot()
        self._robot, self._kinematics = robot, Kinematics(robot)
        self._newest: deque[ArmState] = deque(maxlen=1)
        self._sensors = Sensors(self, robot, self._newest.append, urgent=False)
        # A stamp of zero means the latest transform, which suits a latched message.
        self._header, self._scene_to_root = (
            Header(frame_id=robot.model.root),
            np.linalg.inv(robot.base),
        )
        self._belief, self._request = msg.Belief(), msg.Request()
        self._entropies: dict[int, float] = {}
        self._shown: Snapshot | None = None
        self._markers = self.create_publisher(MarkerArray, topics.MARKERS, latched())
        self._image = self.create_publisher(Image, topics.BELIEF_IMAGE, latched())
        self.create_subscription(msg.Belief, topics.BELIEF, self._on_belief, latched(100))
        self.create_subscription(msg.Request, topics.NEXT_ATTEMPT, self._on_request, latched())
        self.await_("the belief node")

    def work(self) -> None:
        """Move the joint that the hand holds, before there is an observation of it."""
        name, shown = self._request.joint, self._shown
        if not (shown and self._is_under_way() and self._markers.get_subscription_count()):
            return
        self._sensors.collect()
        if not self._newest:
            return
        state, joint = self._newest.pop(), self._scene.joints[name]
        hand, at = (
            self._kinematics.tool_pose(state.position),
            {**self._scene.start, **shown.positions},
        )
        offset = handle_offset(self._robot, self._scene, name, at, hand)
        if (
            offset
            and grasps(joint.handle, state.width)
            and abs(offset.apparent) > _SEEN * joint.min_travel
        ):
            self._shown = replace(shown, positions={**at, name: at[name] + offset.apparent})
            self._publish_markers()

    def _on_belief(self, belief: msg.Belief) -> None:
        if strangers := set(belief.joints) - set(self._scene.joints):
            raise InputError(
                f"the run has joints that this node's scene lacks: {sorted(strangers)}"
            )
        if belief.run != self._belief.run:
            self._entropies.clear()
        self._belief, self._entropies[belief.observations] = belief, belief.entropy
        self._shown = snapshot = _snapshot(belief)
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
        self._publish_markers()

    def _is_under_way(self) -> bool:
        request, belief = self._request, self._belief
        return (request.run, request.number) == (belief.run, belief.observations + 1)

    def _publish_markers(self) -> None:
        if self._shown is None:
            return
        plain = markers.belief_markers(self._scene, self._shown)
        if self._is_under_way():
            plain += markers.attempt_markers(self._scene, decode.request(self._request))
        clear = Marker(header=self._header, action=Marker.DELETEALL)
        self._markers.publish(
            MarkerArray(markers=[clear, *starmap(self._message, enumerate(plain))])
        )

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
