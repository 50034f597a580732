# A drawer that a real bolt holds, by collision alone.
version: 1
urdf: ../../urdf/bolt.urdf.xacro
pose: {xyz: [0.8, -0.08, 0], rpy: [0, 0, 3.14159]}

joints:
  bolt:
    handle: {link: bolt, point: [0.04, 0, 0], approach: [-1, 0, 0], closing: [0, 1, 0], width: 0.014}
  drawer:
    handle: {link: drawer, point: [0.05, 0, 0], approach: [-1, 0, 0], closing: [0, 0, 1], width: 0.016}

# Only the simulator reads what follows.
contacts:
  - [bar, drawer]
