"""Explore in simulation. `ros2 launch dependency_explorer sim.launch.py -s` lists the arguments."""

from dependency_explorer.nodes.launching import describe


def generate_launch_description():
    return describe(simulated=True)
