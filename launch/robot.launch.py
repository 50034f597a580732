"""Explore on a robot whose drivers already run. Nothing moves until an Explore goal comes."""

from dependency_explorer.nodes.launching import describe


def generate_launch_description():
    return describe(simulated=False)
