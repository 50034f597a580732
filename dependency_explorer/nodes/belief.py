"""The belief node: puts each observation on disk, once, and then into the belief."""

from collections import deque

from dependency_explorer_interfaces import msg

from dependency_explorer.nodes import decode, encode, topics
from dependency_explorer.nodes.base import ExplorerNode, latched
from dependency_explorer.nodes.replica import JOURNAL_QOS
from dependency_explorer.runs.knowledge import Knowledge
from dependency_explorer.runs.options import INHERITED, Options, fresh_folder
from dependency_explorer.runs.settings import prepare_run


class BeliefNode(ExplorerNode):
    def start(self) -> None:
        options = Options(
            out=(self.path("out") or fresh_folder()).absolute(),
            knowledge=self.path("knowledge"),
            open_joint=self.value("open_joint"),
            **{name: self.value(name) for name in (*INHERITED, "resume")},
        )
        self._folder, settings = prepare_run(options, None if options.resume else self.load_robot())
        if not options.resume:
            self._folder.create(settings, self.value("ran_on"))
        self._knowledge = Knowledge(settings, self._folder.records())
        # The same after a restart, and another for a new run in the same place.
        self._run_id = (options.out / "run.json").stat().st_mtime_ns
        self._inbox: deque[msg.Observation] = deque()

        self._beliefs = self.create_publisher(msg.Belief, topics.BELIEF, latched())
        self._journal = self.create_publisher(msg.Observation, topics.JOURNAL, JOURNAL_QOS)
        run = encode.run(self._run_id, options.out, settings)
        self.create_publisher(msg.Run, topics.RUN, latched()).publish(run)
        for record in self._knowledge.records:
            self._journal.publish(encode.observation(self._run_id, record))
        self._publish_belief()
        self.create_subscription(
            msg.Observation, topics.OBSERVATION, self._on_observation, latched(10)
        )

    def work(self) -> None:
        while self._inbox:
            observation = self._inbox.popleft()
            request = observation.request
            if (request.run, request.number) == (self._run_id, len(self._knowledge.records) + 1):
                record = decode.record(observation)
                self._folder.append(record)
                self._journal.publish(observation)
                self._knowledge.take(record)
                self._publish_belief()

    def _on_observation(self, observation: msg.Observation) -> None:
        self._inbox.append(observation)

    def _publish_belief(self) -> None:
        belief = encode.belief(self._run_id, self._knowledge)
        self._beliefs.publish(belief)
        self.figures = {"observations": belief.observations, "entropy": belief.entropy}
