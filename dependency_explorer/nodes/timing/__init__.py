"""Time the nodes through their topics and actions, for `bench speed`."""
