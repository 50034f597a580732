<?xml version="1.0"?>
<!-- A filing cabinet with a central key and three drawers. -->
<robot name="filing_cabinet" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="parts.xacro"/>

  <link name="filing_cabinet">
    <xacro:carcass y="0" width="0.42" height="1.18" color="slate" top="slate"/>
    <xacro:block size="0.018 0.4 0.1" at="-0.009 0 1.12" color="white"/>
    <xacro:trim size="0.018 0.4 0.38" at="-0.009 0 0.24" color="white"/>
  </link>

  <xacro:key name="key" parent="filing_cabinet" at="0 0 1.13"/>
  <xacro:drawer name="top" parent="filing_cabinet" at="0 0 0.96" width="0.4" height="0.2" travel="0.1" color="white"/>
  <xacro:drawer name="middle" parent="filing_cabinet" at="0 0 0.75" width="0.4" height="0.2" travel="0.1" color="white"/>
  <xacro:drawer name="bottom" parent="filing_cabinet" at="0 0 0.54" width="0.4" height="0.2" travel="0.1" color="white"/>
</robot>
