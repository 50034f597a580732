"""PyBullet in place of the arm, its controllers and the furniture."""
