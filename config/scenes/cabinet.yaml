# An office cabinet with a key on its drawer front. SI units. docs/formats.md explains each key.
version: 1
urdf: ../../urdf/cabinet.urdf
pose: {xyz: [0.84, -0.19, 0], rpy: [0, 0, 3.14159]}

joints:
  key:
    handle: {link: key, point: [0.034, 0, 0], approach: [-1, 0, 0], closing: [0, 1, 0], width: 0.008}
  drawer:
    handle: {link: drawer, point: [0.05, 0, -0.045], approach: [-1, 0, 0], closing: [0, 0, 1], width: 0.016}

# Only the simulator reads what follows.
locks:
  - joint: drawer
    master: key
    free_between: {width: 0.349, within: [0.175, 2.967]}  # Drawn from the seed.
    stiffer: 3
