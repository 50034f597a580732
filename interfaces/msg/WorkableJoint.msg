# A furniture joint, cut down to the range that the arm can work.
string name
string unit  # "m" or "rad"
float64 lower
float64 upper
float64 start
float64 shut
float64 min_travel
float64[] location
