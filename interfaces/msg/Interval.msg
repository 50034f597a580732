float64 lower
float64 upper
