<?xml version="1.0"?>
<!-- Parts for the shipped furniture. x points out of the front, whose face is at x = 0. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <material name="slate"><color rgba="0.36 0.4 0.45 1"/></material>
  <material name="white"><color rgba="0.9 0.9 0.88 1"/></material>
  <material name="oak"><color rgba="0.8 0.63 0.42 1"/></material>
  <material name="walnut"><color rgba="0.47 0.31 0.2 1"/></material>
  <material name="birch"><color rgba="0.88 0.84 0.76 1"/></material>
  <material name="steel"><color rgba="0.66 0.69 0.72 1"/></material>
  <material name="brass"><color rgba="0.9 0.7 0.2 1"/></material>
  <material name="shadow"><color rgba="0.07 0.07 0.08 1"/></material>

  <xacro:macro name="trim" params="size at color">
    <visual><origin xyz="${at}"/><geometry><box size="${size}"/></geometry><material name="${color}"/></visual>
  </xacro:macro>

  <xacro:macro name="block" params="size at color">
    <xacro:trim size="${size}" at="${at}" color="${color}"/>
    <collision><origin xyz="${at}"/><geometry><box size="${size}"/></geometry></collision>
  </xacro:macro>

  <xacro:macro name="mass" params="kg inertia at:='0 0 0'">
    <inertial>
      <origin xyz="${at}"/><mass value="${kg}"/>
      <inertia ixx="${inertia}" iyy="${inertia}" izz="${inertia}" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </xacro:macro>

  <xacro:macro name="moves" params="name type parent at axis travel friction">
    <joint name="${name}" type="${type}">
      <parent link="${parent}"/><child link="${name}"/><origin xyz="${at}"/><axis xyz="${axis}"/>
      <limit lower="0" upper="${travel}" effort="100" velocity="5"/>
      <dynamics friction="${friction}" damping="${friction / 20}"/>
    </joint>
  </xacro:macro>

  <!-- The body of a piece, standing on the floor. -->
  <xacro:macro name="carcass" params="y width height color top:=oak">
    <xacro:block size="0.4 ${width} ${height}" at="-0.22 ${y} ${height / 2}" color="${color}"/>
    <xacro:block size="0.42 ${width + 0.01} 0.02" at="-0.22 ${y} ${height + 0.01}" color="${top}"/>
  </xacro:macro>

  <!-- Grasp at (0.034, 0, 0), closing along y. -->
  <xacro:macro name="key" params="name parent at travel:=3.14159">
    <link name="${name}">
      <xacro:mass kg="0.05" inertia="0.002" at="0.03 0 0"/>
      <xacro:block size="0.032 0.008 0.04" at="0.034 0 0" color="brass"/>
      <xacro:trim size="0.02 0.008 0.012" at="0.01 0 0" color="brass"/>
      <visual>
        <origin xyz="0.002 0 0" rpy="0 1.5708 0"/>
        <geometry><cylinder radius="0.022" length="0.004"/></geometry><material name="steel"/>
      </visual>
    </link>
    <xacro:moves name="${name}" type="revolute" parent="${parent}" at="${at}" axis="1 0 0" travel="${travel}" friction="0.06"/>
  </xacro:macro>

  <!-- Slides along y. Grasp at (0.04, 0, 0), closing along y. -->
  <xacro:macro name="slider" params="name parent at travel">
    <link name="${name}">
      <xacro:mass kg="0.4" inertia="0.002"/>
      <xacro:block size="0.05 0.014 0.03" at="0.031 0 0" color="brass"/>
      <xacro:trim size="0.008 0.05 0.034" at="0.004 0 0" color="steel"/>
    </link>
    <xacro:moves name="${name}" type="prismatic" parent="${parent}" at="${at}" axis="0 1 0" travel="${travel}" friction="3"/>
  </xacro:macro>

  <!-- Grasp at (0.05, 0, handle), closing along z. -->
  <xacro:macro name="drawer" params="name parent at width height travel handle:=0 color:=oak">
    <link name="${name}">
      <xacro:mass kg="2" inertia="0.04" at="-0.12 0 0"/>
      <xacro:block size="0.018 ${width} ${height}" at="-0.009 0 0" color="${color}"/>
      <xacro:trim size="0.34 ${width - 0.05} 0.008" at="-0.188 0 ${0.03 - height / 2}" color="birch"/>
      <xacro:block size="0.34 0.01 ${height - 0.06}" at="-0.188 ${width / 2 - 0.025} 0" color="birch"/>
      <xacro:block size="0.34 0.01 ${height - 0.06}" at="-0.188 ${0.025 - width / 2} 0" color="birch"/>
      <xacro:block size="0.016 0.15 0.016" at="0.05 0 ${handle}" color="steel"/>
      <xacro:block size="0.05 0.012 0.012" at="0.025 0.065 ${handle}" color="steel"/>
      <xacro:block size="0.05 0.012 0.012" at="0.025 -0.065 ${handle}" color="steel"/>
    </link>
    <xacro:moves name="${name}" type="prismatic" parent="${parent}" at="${at}" axis="1 0 0" travel="${travel}" friction="4"/>
  </xacro:macro>
</robot>
