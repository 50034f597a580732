<?xml version="1.0"?>
<!-- A puzzle box: two dials, two sliders and a drawer. -->
<robot name="lockbox" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="parts.xacro"/>

  <link name="lockbox">
    <xacro:carcass y="0" width="0.56" height="1.1" color="walnut" top="walnut"/>
    <xacro:block size="0.02 0.52 0.32" at="-0.01 0 0.92" color="birch"/>
    <xacro:trim size="0.002 0.17 0.012" at="0 0.11 1" color="shadow"/>
    <xacro:trim size="0.002 0.17 0.012" at="0 -0.11 0.85" color="shadow"/>
  </link>

  <xacro:key name="upper_dial" parent="lockbox" at="0 -0.14 1"/>
  <xacro:slider name="upper_slider" parent="lockbox" at="0 0.05 1" travel="0.12"/>
  <xacro:key name="lower_dial" parent="lockbox" at="0 0.14 0.85"/>
  <xacro:slider name="lower_slider" parent="lockbox" at="0 -0.17 0.85" travel="0.12"/>
  <xacro:drawer name="drawer" parent="lockbox" at="0 0 0.66" width="0.52" height="0.17" travel="0.15"/>
</robot>
