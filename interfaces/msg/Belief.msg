# The belief after the first `observations` attempts. Arrays follow `joints`.
uint64 run
uint32 observations
string[] joints
float64[] positions
float64[] p_free  # At those positions.
float64[] p_seized
float64[] p_locks  # Element m * len(joints) + j is the chance that joint m locks joint j.
float64 entropy  # In nats.
Lock[] locks  # Those above 0.5.
