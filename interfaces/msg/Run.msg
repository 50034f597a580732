# The settings of a run. Other messages name it by its id, so that two runs never mix.
uint64 id
string folder
string scene
string robot
string strategy
uint64 seed
WorkableJoint[] joints
string[] untested  # Joints that the arm cannot work,
string[] untested_reasons  # and why not.
Observation[] earlier  # What runs before this one observed.
