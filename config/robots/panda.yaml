# A Franka Panda under joint impedance control, on a 0.35 m stand. It has no wrist sensor.
version: 1
urdf: package://pybullet_data/franka_panda/panda.urdf
base: {xyz: [0.12, 0.08, 0.35], rpy: [0, 0, 0]}  # The URDF's root in the frame that scenes use.

joints:
  panda_joint1: {home: 0.0,  speed: 1.0, stiffness: 600}
  panda_joint2: {home: -1.1, speed: 1.0, stiffness: 600}
  panda_joint3: {home: 0.0,  speed: 1.0, stiffness: 600}
  panda_joint4: {home: -2.6, speed: 1.0, stiffness: 600}
  panda_joint5: {home: 0.0,  speed: 1.5, stiffness: 150}
  panda_joint6: {home: 2.2,  speed: 1.5, stiffness: 100}
  panda_joint7: {home: 0.8,  speed: 1.5, stiffness: 12}

tool:
  frame: panda_grasptarget
  approach: [0, 0, 1]
  closing: [0, 1, 0]

controller:
  action: panda_arm_controller/follow_joint_trajectory
  rate: 240

gripper:
  action: panda_hand_controller/gripper_cmd
  type: ParallelGripperCommand
  joint: panda_finger_joint1
  width_per_unit: 2
  opening: 0.08
  force: 70

joint_states: joint_states

limits: {force: 40, torque: 1, stale_after: 0.5}
speeds: {slide: 0.06, turn: 0.8, fly: 0.1}
