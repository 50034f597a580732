# The arm's account of a request. Times are the stamps of its readings, in seconds.
Request request
string ending  # finished, unreachable, obstructed, missed, interrupted or found
float64 position  # Where the arm reckons that it left the joint.
float64 started
float64 ended
Interval[<=1] tare  # When the hand stood still and touched nothing.
Interval[<=1] hold  # When it held the handle.
string fault  # Why the robot cannot go on; empty if it can.
