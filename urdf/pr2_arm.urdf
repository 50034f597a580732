<?xml version="1.0"?>
<!-- A right arm with the PR2's kinematics, on a lifting torso, with a wrist sensor and a parallel
     gripper. Inertias include the motors' rotors. -->
<robot name="pr2_arm">
  <material name="shell"><color rgba="0.93 0.93 0.91 1"/></material>
  <material name="joint"><color rgba="0.2 0.22 0.25 1"/></material>
  <material name="steel"><color rgba="0.66 0.69 0.72 1"/></material>
  <material name="accent"><color rgba="0.16 0.42 0.7 1"/></material>
  <material name="rubber"><color rgba="0.07 0.07 0.08 1"/></material>

  <link name="base_link">
    <visual><origin xyz="-0.1 0 0.15"/><geometry><box size="0.6 0.62 0.22"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="-0.27 0 0.53"/><geometry><box size="0.2 0.3 0.55"/></geometry><material name="joint"/></visual>
    <visual><origin xyz="-0.1 0 0.07"/><geometry><box size="0.62 0.64 0.04"/></geometry><material name="joint"/></visual>
    <visual><origin xyz="-0.1 0 0.265"/><geometry><box size="0.5 0.52 0.012"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="-0.32 -0.25 0.05" rpy="1.5708 0 0"/><geometry><cylinder radius="0.05" length="0.05"/></geometry><material name="rubber"/></visual>
    <visual><origin xyz="-0.32 0.25 0.05" rpy="1.5708 0 0"/><geometry><cylinder radius="0.05" length="0.05"/></geometry><material name="rubber"/></visual>
    <visual><origin xyz="0.12 -0.25 0.05" rpy="1.5708 0 0"/><geometry><cylinder radius="0.05" length="0.05"/></geometry><material name="rubber"/></visual>
    <visual><origin xyz="0.12 0.25 0.05" rpy="1.5708 0 0"/><geometry><cylinder radius="0.05" length="0.05"/></geometry><material name="rubber"/></visual>
    <collision><origin xyz="-0.1 0 0.15"/><geometry><box size="0.6 0.62 0.22"/></geometry></collision>
    <collision><origin xyz="-0.27 0 0.53"/><geometry><box size="0.2 0.3 0.55"/></geometry></collision>
  </link>

  <link name="torso_lift_link">
    <inertial><origin xyz="-0.15 0 0"/><mass value="20"/><inertia ixx="1" iyy="1" izz="0.6" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="-0.24 0 -0.07"/><geometry><box size="0.26 0.4 0.62"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="-0.1 0 0.4"/><geometry><box size="0.18 0.27 0.13"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="-0.07 0 0.245"/><geometry><box size="0.3 0.54 0.05"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="-0.12 0 0.3"/><geometry><cylinder radius="0.05" length="0.1"/></geometry><material name="joint"/></visual>
    <visual><origin xyz="-0.008 0 0.4"/><geometry><box size="0.012 0.24 0.07"/></geometry><material name="joint"/></visual>
    <visual><origin xyz="-0.109 0.05 0"/><geometry><box size="0.006 0.1 0.3"/></geometry><material name="accent"/></visual>
    <visual><origin xyz="0 -0.06 0.4" rpy="0 1.5708 0"/><geometry><cylinder radius="0.018" length="0.012"/></geometry><material name="accent"/></visual>
    <visual><origin xyz="0 0.06 0.4" rpy="0 1.5708 0"/><geometry><cylinder radius="0.018" length="0.012"/></geometry><material name="accent"/></visual>
    <collision><origin xyz="-0.24 0 -0.07"/><geometry><box size="0.26 0.4 0.62"/></geometry></collision>
    <collision><origin xyz="-0.1 0 0.4"/><geometry><box size="0.18 0.27 0.13"/></geometry></collision>
  </link>
  <joint name="torso_lift_joint" type="prismatic">
    <parent link="base_link"/><child link="torso_lift_link"/><origin xyz="-0.05 0 0.7397"/>
    <axis xyz="0 0 1"/><limit lower="0" upper="0.31" effort="10000" velocity="0.15"/>
  </joint>

  <link name="r_shoulder_pan_link">
    <inertial><origin xyz="0 0 0"/><mass value="6"/><inertia ixx="0.3" iyy="0.3" izz="0.3" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0"/><geometry><cylinder radius="0.09" length="0.42"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 0.19"/><geometry><cylinder radius="0.093" length="0.03"/></geometry><material name="accent"/></visual>
    <visual><origin xyz="0 0 -0.2"/><geometry><cylinder radius="0.093" length="0.02"/></geometry><material name="joint"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><cylinder radius="0.09" length="0.42"/></geometry></collision>
  </link>
  <joint name="r_shoulder_pan_joint" type="revolute">
    <parent link="torso_lift_link"/><child link="r_shoulder_pan_link"/><origin xyz="0 -0.188 0"/>
    <axis xyz="0 0 1"/><limit lower="-2.285" upper="0.715" effort="60" velocity="2.088"/>
  </joint>

  <link name="r_shoulder_lift_link">
    <inertial><origin xyz="0 0 0"/><mass value="2"/><inertia ixx="0.16" iyy="0.16" izz="0.16" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.075" length="0.15"/></geometry><material name="joint"/></visual>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.045" length="0.16"/></geometry><material name="steel"/></visual>
    <collision><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.075" length="0.15"/></geometry></collision>
  </link>
  <joint name="r_shoulder_lift_joint" type="revolute">
    <parent link="r_shoulder_pan_link"/><child link="r_shoulder_lift_link"/><origin xyz="0.1 0 0"/>
    <axis xyz="0 1 0"/><limit lower="-0.524" upper="1.396" effort="60" velocity="2.082"/>
  </joint>

  <link name="r_upper_arm_roll_link">
    <inertial><origin xyz="0.2 0 0"/><mass value="3"/><inertia ixx="0.11" iyy="0.11" izz="0.11" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0.2 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.06" length="0.3"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0.1 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.063" length="0.025"/></geometry><material name="accent"/></visual>
    <collision><origin xyz="0.2 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.06" length="0.3"/></geometry></collision>
  </link>
  <joint name="r_upper_arm_roll_joint" type="revolute">
    <parent link="r_shoulder_lift_link"/><child link="r_upper_arm_roll_link"/><origin xyz="0 0 0"/>
    <axis xyz="1 0 0"/><limit lower="-3.9" upper="0.8" effort="40" velocity="3.27"/>
  </joint>

  <link name="r_elbow_flex_link">
    <inertial><origin xyz="0 0 0"/><mass value="1.2"/><inertia ixx="0.09" iyy="0.09" izz="0.09" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.06" length="0.115"/></geometry><material name="joint"/></visual>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.035" length="0.125"/></geometry><material name="steel"/></visual>
    <collision><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.06" length="0.115"/></geometry></collision>
  </link>
  <joint name="r_elbow_flex_joint" type="revolute">
    <parent link="r_upper_arm_roll_link"/><child link="r_elbow_flex_link"/><origin xyz="0.4 0 0"/>
    <axis xyz="0 1 0"/><limit lower="-2.321" upper="0" effort="40" velocity="3.3"/>
  </joint>

  <link name="r_forearm_roll_link">
    <inertial><origin xyz="0.16 0 0"/><mass value="1.4"/><inertia ixx="0.03" iyy="0.03" izz="0.03" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0.165 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.045" length="0.24"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0.09 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.048" length="0.02"/></geometry><material name="accent"/></visual>
    <collision><origin xyz="0.165 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.045" length="0.24"/></geometry></collision>
  </link>
  <joint name="r_forearm_roll_joint" type="continuous">
    <parent link="r_elbow_flex_link"/><child link="r_forearm_roll_link"/><origin xyz="0 0 0"/>
    <axis xyz="1 0 0"/><limit effort="30" velocity="3.6"/>
  </joint>

  <link name="r_wrist_flex_link">
    <inertial><origin xyz="0 0 0"/><mass value="0.4"/><inertia ixx="0.03" iyy="0.03" izz="0.03" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.04" length="0.075"/></geometry><material name="joint"/></visual>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.022" length="0.083"/></geometry><material name="steel"/></visual>
    <collision><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.04" length="0.075"/></geometry></collision>
  </link>
  <joint name="r_wrist_flex_joint" type="revolute">
    <parent link="r_forearm_roll_link"/><child link="r_wrist_flex_link"/><origin xyz="0.321 0 0"/>
    <axis xyz="0 1 0"/><limit lower="-2.094" upper="0" effort="15" velocity="3.078"/>
  </joint>

  <link name="r_wrist_roll_link">
    <inertial><origin xyz="0.03 0 0"/><mass value="0.1"/><inertia ixx="0.0025" iyy="0.0025" izz="0.0025" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0.035 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.03" length="0.03"/></geometry><material name="joint"/></visual>
  </link>
  <joint name="r_wrist_roll_joint" type="continuous">
    <parent link="r_wrist_flex_link"/><child link="r_wrist_roll_link"/><origin xyz="0 0 0"/>
    <axis xyz="1 0 0"/><limit effort="10" velocity="3.6"/>
  </joint>

  <link name="r_wrist_sensor_link">
    <inertial><origin xyz="0.04 0 0"/><mass value="0.5"/><inertia ixx="0.0006" iyy="0.0003" izz="0.0007" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0.0475 0 0"/><geometry><box size="0.055 0.115 0.045"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0.01 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.034" length="0.02"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="0.072 0 0"/><geometry><box size="0.008 0.118 0.03"/></geometry><material name="joint"/></visual>
    <collision><origin xyz="0.0475 0 0"/><geometry><box size="0.055 0.115 0.045"/></geometry></collision>
  </link>
  <joint name="r_wrist_sensor_joint" type="fixed">
    <parent link="r_wrist_roll_link"/><child link="r_wrist_sensor_link"/><origin xyz="0.05 0 0"/>
  </joint>

  <link name="r_gripper_l_finger_link">
    <inertial><origin xyz="0.035 0.007 0"/><mass value="0.1"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0.055 0.005 0"/><geometry><box size="0.03 0.01 0.024"/></geometry><material name="rubber"/></visual>
    <visual><origin xyz="0.0275 0.0085 0"/><geometry><box size="0.055 0.007 0.022"/></geometry><material name="steel"/></visual>
    <collision><origin xyz="0.055 0.005 0"/><geometry><box size="0.03 0.01 0.024"/></geometry></collision>
    <collision><origin xyz="0.0275 0.0085 0"/><geometry><box size="0.055 0.007 0.022"/></geometry></collision>
  </link>
  <joint name="r_gripper_l_finger_joint" type="prismatic">
    <parent link="r_wrist_sensor_link"/><child link="r_gripper_l_finger_link"/><origin xyz="0.075 0 0"/>
    <axis xyz="0 1 0"/><limit lower="0" upper="0.045" effort="100" velocity="0.05"/>
  </joint>

  <link name="r_gripper_r_finger_link">
    <inertial><origin xyz="0.035 -0.007 0"/><mass value="0.1"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0.055 -0.005 0"/><geometry><box size="0.03 0.01 0.024"/></geometry><material name="rubber"/></visual>
    <visual><origin xyz="0.0275 -0.0085 0"/><geometry><box size="0.055 0.007 0.022"/></geometry><material name="steel"/></visual>
    <collision><origin xyz="0.055 -0.005 0"/><geometry><box size="0.03 0.01 0.024"/></geometry></collision>
    <collision><origin xyz="0.0275 -0.0085 0"/><geometry><box size="0.055 0.007 0.022"/></geometry></collision>
  </link>
  <joint name="r_gripper_r_finger_joint" type="prismatic">
    <parent link="r_wrist_sensor_link"/><child link="r_gripper_r_finger_link"/><origin xyz="0.075 0 0"/>
    <axis xyz="0 -1 0"/><limit lower="0" upper="0.045" effort="100" velocity="0.05"/><mimic joint="r_gripper_l_finger_joint"/>
  </joint>

  <link name="r_gripper_tool_frame"/>
  <joint name="r_gripper_tool_joint" type="fixed">
    <parent link="r_wrist_sensor_link"/><child link="r_gripper_tool_frame"/><origin xyz="0.13 0 0"/>
  </joint>
</robot>
