<?xml version="1.0"?>
<!-- A chest with one joint of each kind, and no inertias. x points out of its front. -->
<robot name="chest">
  <link name="body">
    <collision><origin xyz="-0.17 0 0.45"/><geometry><box size="0.3 0.6 0.9"/></geometry></collision>
    <visual><origin xyz="-0.17 0 0.45"/><geometry><box size="0.3 0.6 0.9"/></geometry></visual>
  </link>

  <link name="door_panel">
    <collision><origin xyz="0 -0.14 0"/><geometry><box size="0.018 0.28 0.3"/></geometry></collision>
    <visual><origin xyz="0 -0.14 0"/><geometry><box size="0.018 0.28 0.3"/></geometry></visual>
  </link>
  <joint name="door" type="revolute">
    <parent link="body"/><child link="door_panel"/><origin xyz="-0.01 0.29 0.68"/>
    <axis xyz="0 0 1"/><limit lower="0" upper="1.4" effort="10" velocity="1"/>
  </joint>
  <link name="door_handle">
    <collision><geometry><cylinder radius="0.007" length="0.12"/></geometry></collision>
    <visual><geometry><cylinder radius="0.007" length="0.12"/></geometry></visual>
  </link>
  <joint name="door_screws" type="fixed">
    <parent link="door_panel"/><child link="door_handle"/><origin xyz="0.05 -0.23 0"/>
  </joint>

  <link name="lid_panel">
    <collision><origin xyz="0.15 0 0"/><geometry><box size="0.3 0.6 0.012"/></geometry></collision>
    <visual><origin xyz="0.15 0 0"/><geometry><box size="0.3 0.6 0.012"/></geometry></visual>
    <collision><origin xyz="0.35 0 0"/><geometry><box size="0.02 0.12 0.014"/></geometry></collision>
    <visual><origin xyz="0.35 0 0"/><geometry><box size="0.02 0.12 0.014"/></geometry></visual>
  </link>
  <joint name="lid" type="revolute">
    <parent link="body"/><child link="lid_panel"/><origin xyz="-0.32 0 0.91"/>
    <axis xyz="0 1 0"/><limit lower="-1.0" upper="0" effort="10" velocity="1"/>
  </joint>

  <link name="lever_arm">
    <collision><origin xyz="0.025 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.008" length="0.05"/></geometry></collision>
    <visual><origin xyz="0.025 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.008" length="0.05"/></geometry></visual>
    <collision><origin xyz="0.055 0.05 0"/><geometry><box size="0.016 0.12 0.018"/></geometry></collision>
    <visual><origin xyz="0.055 0.05 0"/><geometry><box size="0.016 0.12 0.018"/></geometry></visual>
  </link>
  <joint name="lever" type="revolute">
    <parent link="body"/><child link="lever_arm"/><origin xyz="-0.02 -0.24 0.66"/>
    <axis xyz="-1 0 0"/><limit lower="0" upper="1.0" effort="10" velocity="1"/>
  </joint>

  <link name="slider_bar">
    <collision><origin xyz="0.005 0 0"/><geometry><box size="0.01 0.1 0.02"/></geometry></collision>
    <visual><origin xyz="0.005 0 0"/><geometry><box size="0.01 0.1 0.02"/></geometry></visual>
    <collision><origin xyz="0.03 0 0"/><geometry><box size="0.04 0.012 0.025"/></geometry></collision>
    <visual><origin xyz="0.03 0 0"/><geometry><box size="0.04 0.012 0.025"/></geometry></visual>
  </link>
  <joint name="slider" type="prismatic">
    <parent link="body"/><child link="slider_bar"/><origin xyz="-0.02 -0.08 0.8"/>
    <axis xyz="0 1 0"/><limit lower="-0.06" upper="0" effort="10" velocity="1"/>
  </joint>

  <link name="dial">
    <collision><origin xyz="0.02 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.018" length="0.04"/></geometry></collision>
    <visual><origin xyz="0.02 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.018" length="0.04"/></geometry></visual>
  </link>
  <joint name="knob" type="continuous">
    <parent link="body"/><child link="dial"/><origin xyz="-0.02 -0.25 0.8"/><axis xyz="1 0 0"/>
  </joint>
</robot>
