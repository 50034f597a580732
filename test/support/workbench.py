"""Make chosen attempts with the simulated arm, on furniture whose truth the test can read."""

from functools import cache

from dependency_explorer.attempts import Request
from dependency_explorer.runs.knowledge import Knowledge
from dependency_explorer.runs.local import LocalRun
from dependency_explorer.runs.settings import plan_settings
from dependency_explorer.scene.file import load_secrets

settings_for = cache(plan_settings)


class Workbench(LocalRun):
    def __init__(self, scene="cabinet", robot="pr2", seed=1, flaws=None):
        super().__init__(Knowledge(settings_for(scene, str(robot), "maxce", seed)), flaws=flaws)
        self.secrets = load_secrets(scene, seed)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    @property
    def window(self):
        """The middle of the first lock's free range."""
        return sum(self.secrets.locks[0].free_between[0]) / 2

    def truth(self, joint):
        return self.simulator.furniture_positions()[joint]

    def act(self, joint, target):
        number = len(self.knowledge.records) + 1
        return self.arm.actuate(Request(number, joint, target, dict(self.knowledge.positions)))

    def attempt(self, joint, target):
        record = self.perceiver.observe(self.act(joint, target))
        self.knowledge.take(record)
        return record

    def finish(self):
        for _ in self.explore():
            pass
        return self.knowledge.result(self.knowledge.stop_reason)

    def assert_within_limits(self):
        assert self.simulator.peak_force < 1.5 * self.robot.force_limit
        assert self.simulator.peak_torque < 1.5 * self.robot.torque_limit

    def assert_finds_the_key(self):
        (lock,) = self.finish()["locks"]
        assert (lock["master"], lock["joint"]) == ("key", "drawer")
        assert lock["probability"] >= 0.95
        (low, high), ((first, last),) = self.secrets.locks[0].free_between[0], lock["free_between"]
        assert low <= first <= last <= high
