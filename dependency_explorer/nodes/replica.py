"""A copy of the belief node's knowledge, kept from its topics."""

from dependency_explorer_interfaces import msg
from rclpy.node import Node

from dependency_explorer.nodes import decode, topics
from dependency_explorer.nodes.base import latched
from dependency_explorer.runs.knowledge import Knowledge

JOURNAL_QOS = latched(5000)


class Replica:
    """`knowledge` holds only what is on disk. It is None until the run's settings have come."""

    def __init__(self, node: Node) -> None:
        self.run = msg.Run()
        self.knowledge: Knowledge | None = None
        self._announced = msg.Belief()
        # The topics keep no order between them, so a record may come before its run.
        self._early: dict[tuple[int, int], msg.Observation] = {}
        node.create_subscription(msg.Run, topics.RUN, self._on_run, latched())
        node.create_subscription(msg.Observation, topics.JOURNAL, self._on_record, JOURNAL_QOS)
        node.create_subscription(msg.Belief, topics.BELIEF, self._on_belief, latched())

    @property
    def count(self) -> int:
        return len(self.knowledge.records) if self.knowledge else 0

    @property
    def complete(self) -> bool:
        """Whether it has every record that the belief node has announced."""
        announced = self._announced
        return (
            bool(self.run.id)
            and announced.run == self.run.id
            and announced.observations <= self.count
        )

    def _on_run(self, run: msg.Run) -> None:
        if run.id != self.run.id:
            self.run, self.knowledge = run, Knowledge(decode.settings(run))
            self._catch_up()

    def _on_record(self, observation: msg.Observation) -> None:
        run, number = observation.request.run, observation.request.number
        if run != self.run.id or number > self.count:
            self._early[run, number] = observation
            self._catch_up()

    def _on_belief(self, belief: msg.Belief) -> None:
        self._announced = belief

    def _catch_up(self) -> None:
        while self.knowledge and (next_ := self._early.pop((self.run.id, self.count + 1), None)):
            self.knowledge.take(decode.record(next_))
