# Attempt `number`, counted from 1: move `joint` to `target`, with the joints at `positions`.
uint64 run
uint32 number
string joint
float64 target
NamedValue[] positions
string reason
