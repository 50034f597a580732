<?xml version="1.0"?>
<!-- A drawer behind a barrel bolt, whose bar overlaps its front by 0.04 m when thrown. -->
<robot name="bolt" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="parts.xacro"/>

  <link name="chest">
    <xacro:carcass y="0.1" width="0.6" height="0.94" color="walnut" top="walnut"/>
    <xacro:block size="0.018 0.22 0.2" at="-0.009 0.28 0.8" color="walnut"/>
    <xacro:trim size="0.002 0.19 0.044" at="0 0.285 0.8" color="shadow"/>
  </link>

  <xacro:drawer name="drawer" parent="chest" at="0 -0.01 0.8" width="0.34" height="0.2" travel="0.18"/>
  <xacro:slider name="bolt" parent="chest" at="0 0.24 0.8" travel="0.1"/>
  <link name="bar">
    <xacro:mass kg="0.1" inertia="0.001"/>
    <xacro:block size="0.012 0.12 0.02" at="0.007 -0.06 0" color="steel"/>
  </link>
  <joint name="bar" type="fixed"><parent link="bolt"/><child link="bar"/></joint>
</robot>
