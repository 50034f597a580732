<?xml version="1.0"?>
<!-- Three pieces in a row: a cabinet with a key, a chest with a slider, a cupboard with a catch. -->
<robot name="office" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="parts.xacro"/>

  <link name="office">
    <xacro:carcass y="-0.36" width="0.32" height="0.94" color="slate"/>
    <xacro:trim size="0.018 0.3 0.64" at="-0.009 -0.36 0.38" color="oak"/>
    <xacro:carcass y="0" width="0.34" height="1" color="walnut" top="walnut"/>
    <xacro:block size="0.02 0.34 0.14" at="-0.01 0 0.93" color="walnut"/>
    <xacro:trim size="0.002 0.17 0.012" at="0 0 0.93" color="shadow"/>
    <xacro:carcass y="0.36" width="0.32" height="1.1" color="white"/>
    <xacro:block size="0.02 0.32 0.14" at="-0.01 0.36 1.03" color="white"/>
    <xacro:trim size="0.002 0.27 0.36" at="-0.02 0.36 0.75" color="shadow"/>
  </link>

  <xacro:drawer name="cabinet_drawer" parent="office" at="0 -0.36 0.82" width="0.3" height="0.21" travel="0.15" handle="-0.045"/>
  <xacro:key name="key" parent="cabinet_drawer" at="0 0 0.055"/>

  <xacro:slider name="slider" parent="office" at="0 -0.06 0.93" travel="0.12"/>
  <xacro:drawer name="chest_drawer" parent="office" at="0 0 0.74" width="0.31" height="0.18" travel="0.15"/>

  <xacro:key name="catch" parent="office" at="0 0.36 1.03"/>
  <link name="door">
    <xacro:mass kg="1.5" inertia="0.02" at="0 0.15 0"/>
    <xacro:block size="0.018 0.3 0.4" at="-0.009 0.15 0" color="oak"/>
    <xacro:block size="0.016 0.016 0.15" at="0.05 0.24 0.05" color="steel"/>
    <xacro:block size="0.05 0.012 0.012" at="0.025 0.24 0.115" color="steel"/>
    <xacro:block size="0.05 0.012 0.012" at="0.025 0.24 -0.015" color="steel"/>
  </link>
  <xacro:moves name="door" type="revolute" parent="office" at="0 0.21 0.75" axis="0 0 -1" travel="0.8" friction="0.8"/>
</robot>
