# What perception saw of one attempt: one line of the journal.
uint8 UNDECIDED=0
uint8 MOVED=1
uint8 BLOCKED=2

Request request  # Its positions are those before the attempt, as perception knows them.
uint8 verdict
string note
string ending
float64 position
float64 time
float64[] path
float64[] effort
float64 peak_force
float64 peak_torque
NamedValue[] features
string[] displaced  # Joints that something else has moved since the arm last held them.
