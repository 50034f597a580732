"""From a URDF, a recorded track or touched points to a scene file."""
