import os
import socket
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ.pop("ROS_STATIC_PEERS", None)

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """Third-party data, kept beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs third-party data in ../shared/data")
    return folder


@contextmanager
def free_domain():
    """A ROS_DOMAIN_ID that no other test on this machine is using."""
    for domain in range(30, 100):
        with socket.socket(socket.AF_UNIX) as claim:
            try:
                claim.bind(f"\0dependency_explorer-domain-{domain}")  # One name for all users.
            except OSError:
                continue
            yield domain
            return
    raise RuntimeError("no free DDS domain")


@pytest.fixture
def own_domain(monkeypatch):
    """For whatever the test starts."""
    with free_domain() as domain:
        monkeypatch.setenv("ROS_DOMAIN_ID", str(domain))
        yield


@pytest.fixture(scope="session")
def open_system():
    pytest.importorskip("dependency_explorer_interfaces", reason="needs ROS 2: use ./run test")
    from ros_system import System

    @contextmanager
    def open_system(folder):
        with free_domain() as domain, closing(System(folder, domain)) as system:
            yield system

    return open_system


@pytest.fixture
def system(open_system, tmp_path):
    """Starts node processes and ends them. Their logs show if the test fails."""
    with open_system(tmp_path) as system:
        yield system
