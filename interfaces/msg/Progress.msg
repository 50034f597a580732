uint32 attempts
float64 entropy
Request next
bool awaiting_confirmation
