from contextlib import closing

import pytest


@pytest.fixture
def system(tmp_path):
    """Starts node processes and ends them. Their logs show if the test fails."""
    pytest.importorskip("dependency_explorer_interfaces", reason="needs ROS 2: use ./run test")
    from ros_system import System, free_domain

    with free_domain() as domain, closing(System(tmp_path, domain)) as system:
        yield system
