# The main fields of result.json.
Lock[] locks
uint32 attempts
float64 peak_force
string stop_reason
string fault
string[] summary  # The finding in sentences.
