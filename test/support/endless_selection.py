"""The action selection node, made never to be sure: it turns the key to and fro."""

import sys

from dependency_explorer.attempts import Request
from dependency_explorer.nodes.main import main
from dependency_explorer.runs.knowledge import Knowledge

choose = Knowledge.next_request


def next_request(self, open_joint, max_attempts, since):
    choose(self)  # The real choice is part of what must not leak or hang.
    number, self.stop_reason = len(self.records) + 1, "budget"
    if number > max_attempts:
        return None
    return Request(number, "key", 0.15 + 0.2 * (number % 2), dict(self.positions), "to and fro")


if __name__ == "__main__":
    Knowledge.next_request = next_request
    sys.exit(main(["action_selection", *sys.argv[1:]]))
