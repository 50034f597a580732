"""From joint states and the wrench to a verdict on each attempt."""
