# A PR2-like right arm on a lifting torso. SI units. docs/formats.md explains each key.
version: 1
urdf: ../../urdf/pr2_arm.urdf  # Leave out to take the model from the robot_description topic.

joints:  # From the base to the hand. Stiffness is the controller's gain, in Nm/rad or N/m.
  torso_lift_joint:       {home: 0.15, speed: 0.1, stiffness: 50000}
  r_shoulder_pan_joint:   {home: -1.2, speed: 1.0, stiffness: 1200}
  r_shoulder_lift_joint:  {home: 0.4,  speed: 1.0, stiffness: 900}
  r_upper_arm_roll_joint: {home: -1.3, speed: 1.5, stiffness: 600}
  r_elbow_flex_joint:     {home: -2.0, speed: 1.5, stiffness: 500}
  r_forearm_roll_joint:   {home: -0.4, speed: 2.0, stiffness: 150}
  r_wrist_flex_joint:     {home: -0.8, speed: 2.0, stiffness: 150}
  r_wrist_roll_joint:     {home: 1.5,  speed: 2.5, stiffness: 12}

tool:
  frame: r_gripper_tool_frame
  approach: [1, 0, 0]
  closing: [0, 1, 0]

controller:
  action: r_arm_controller/follow_joint_trajectory
  rate: 240

gripper:
  action: r_gripper_controller/gripper_cmd
  type: GripperCommand
  joint: r_gripper_l_finger_joint
  width_per_unit: 2
  opening: 0.09
  force: 80

joint_states: joint_states
wrist_sensor:  # Leave out to estimate the wrench from joint efforts.
  topic: wrench
  link: r_wrist_sensor_link

limits: {force: 40, torque: 1, stale_after: 0.5}
# This arm's soft wrist makes a collision gentle. On another, begin with `fly` at 0.1.
speeds: {slide: 0.06, turn: 0.8, fly: 0.25}
