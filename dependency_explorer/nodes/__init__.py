"""The ROS 2 nodes. `decode`, `main`, `parameters`, `topics` and `wiring` work without ROS."""
