"""Reaching, grasping and working a joint within the force limits."""
