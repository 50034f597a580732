# `joint` is held unless `master` stands in one of the intervals `free_between`.
string joint
string master
float64 probability
Interval[] free_between
