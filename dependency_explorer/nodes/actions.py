"""Action goals as objects that a node's own loop polls and ends."""

from collections.abc import Callable
from time import monotonic
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient, ActionServer, CancelResponse, GoalResponse
from rclpy.node import Node
from rclpy.task import Future

_KEEP_RESULTS = 10  # Seconds. Every status message lists all the goals that are kept.
_DISCOVERY_SKEW = 0.25


class ServedGoal:
    """An accepted goal."""

    def __init__(self, node: Node, handle: Any) -> None:
        self.request = handle.request
        self._handle = handle
        self._executor: Any = node.executor
        self._ending: Any = Future(executor=self._executor)

    @property
    def cancel_requested(self) -> bool:
        return self._handle.is_cancel_requested

    def give_feedback(self, feedback: Any) -> None:
        self._handle.publish_feedback(feedback)

    def end(self, result: Any, succeeded: bool) -> None:
        """A goal that has not succeeded is cancelled if its client asked for that, else aborted."""
        self._ending.set_result((result, succeeded))
        self._executor.wake()

    async def await_end(self, handle: Any) -> Any:
        result, succeeded = await self._ending
        if succeeded:
            handle.succeed()
        elif handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        return result


def serve_action(
    node: Node,
    action_type: Any,
    name: str,
    refusal: Callable[[Any], str],
    on_goal: Callable[[ServedGoal], None],
) -> ActionServer:
    """`refusal` says why a goal cannot be taken, or nothing. Every cancel is accepted."""

    def judge(request: Any) -> GoalResponse:
        if reason := refusal(request):
            node.get_logger().warning(f"refused a goal for {name}: {reason}")
        return GoalResponse.REJECT if reason else GoalResponse.ACCEPT

    def accept(handle: Any) -> None:
        goal = ServedGoal(node, handle)
        handle.execute(goal.await_end)
        on_goal(goal)

    return ActionServer(
        node,
        action_type,
        name,
        execute_callback=lambda handle: None,  # Each goal brings its own.
        goal_callback=judge,
        handle_accepted_callback=accept,
        cancel_callback=lambda handle: CancelResponse.ACCEPT,
        result_timeout=_KEEP_RESULTS,
    )


def count_servers(node: Node, action: str) -> int:
    return node.count_publishers(f"{action}/_action/status")


class Client(ActionClient):
    """`label` names the server in messages."""

    def __init__(self, node: Node, action_type: Any, name: str) -> None:
        super().__init__(node, action_type, name)
        self.name = node.resolve_topic_name(name)
        self.label = f"the action server {self.name}"
        self._absent_at = monotonic()

    def missing(self) -> str:
        """The label, until the server has been there for long enough to have found us in turn."""
        if not self.server_is_ready():
            self._absent_at = monotonic()
        return self.label if monotonic() - self._absent_at < _DISCOVERY_SKEW else ""

    # rclpy 9.1 adds two futures for each goal and removes one, so the list grows without end.
    # A future that is not on it runs its callbacks at once, which suits a single thread.
    def add_future(self, future: Future) -> None:
        pass

    def remove_future(self, future: Future) -> None:
        pass


class SentGoal:
    """A goal on its way. `accepted` is None until the server answers, `status` until it ends.

    `heard_at` is when the server last gave a sign of life, on the monotonic clock.
    """

    def __init__(self, client: Client, goal: Any, wants_result: bool = True) -> None:
        self.client, self._wants_result = client, wants_result
        self.accepted: bool | None = None
        self.status: int | None = None
        self.result: Any = None
        self.heard_at = monotonic()
        self._handle: Any = None
        self._cancelled = False
        on_feedback = self._on_feedback if wants_result else None
        client.send_goal_async(goal, on_feedback).add_done_callback(self._on_answer)

    @property
    def open(self) -> bool:
        return self.accepted is not False and self.status is None

    @property
    def succeeded(self) -> bool:
        return self.status == GoalStatus.STATUS_SUCCEEDED

    def cancel(self) -> None:
        """Now or, if the server has not answered yet, as soon as it does."""
        if self._handle and self.open and not self._cancelled:
            self._handle.cancel_goal_async()
        self._cancelled = True

    def _on_answer(self, future: Any) -> None:
        handle = future.result()
        self.accepted = handle.accepted
        if handle.accepted:
            self._handle = handle
            if self._cancelled:
                handle.cancel_goal_async()
            if self._wants_result:
                handle.get_result_async().add_done_callback(self._on_result)

    def _on_feedback(self, _: object) -> None:
        self.heard_at = monotonic()

    def _on_result(self, future: Any) -> None:
        self.status, self.result = future.result().status, future.result().result
