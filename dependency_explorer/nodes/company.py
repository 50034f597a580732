"""Refuse to start beside a robot or another run that answers to the same names.

ROS sends a goal to every server of its name, and loopback does not keep out drivers on this
machine. A simulation beside them would move the real arm.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import rclpy

from dependency_explorer.errors import ExplorerError
from dependency_explorer.nodes import topics
from dependency_explorer.nodes.actions import count_servers
from dependency_explorer.robot.file import action_names

_DISCOVERY = 3.5  # s. Fast DDS announces itself every 3 s, and its first answer is often lost.


@contextmanager
def checking_for_company(simulated_robot: str | None, namespace: str = "") -> Iterator[None]:
    """Discovery takes a moment, so it goes on while the block does other work."""
    actions = [topics.EXPLORE, topics.ACTUATE_JOINT]
    actions += action_names(simulated_robot) if simulated_robot else []
    context = rclpy.Context()
    context.init(args=[], initialize_logging=False)
    node = rclpy.create_node("_lookout", namespace=namespace, context=context, enable_rosout=False)
    try:
        deadline = time.monotonic() + _DISCOVERY
        yield
        time.sleep(max(deadline - time.monotonic(), 0.0))
        if taken := [node.resolve_topic_name(a) for a in actions if count_servers(node, a)]:
            raise ExplorerError(
                f"a robot or another run already serves {taken[0]} in ROS domain "
                f"{context.get_domain_id()}: stop it, or set ROS_DOMAIN_ID to a free domain"
            )
    finally:
        node.destroy_node()
        context.shutdown()
