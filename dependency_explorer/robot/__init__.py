"""The arm as everything else sees it: description, kinematics and sensor readings."""
