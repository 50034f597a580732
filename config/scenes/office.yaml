# Three pieces of furniture, each with a lock of its own.
version: 1
urdf: ../../urdf/office.urdf.xacro
pose: {xyz: [0.74, -0.17, 0], rpy: [0, 0, 3.14159]}

joints:
  key:
    handle: {link: key, point: [0.034, 0, 0], approach: [-1, 0, 0], closing: [0, 1, 0], width: 0.008}
  cabinet_drawer:
    handle: {link: cabinet_drawer, point: [0.05, 0, -0.045], approach: [-1, 0, 0], closing: [0, 0, 1], width: 0.016}
  slider:
    handle: {link: slider, point: [0.04, 0, 0], approach: [-1, 0, 0], closing: [0, 1, 0], width: 0.014}
  chest_drawer:
    handle: {link: chest_drawer, point: [0.05, 0, 0], approach: [-1, 0, 0], closing: [0, 0, 1], width: 0.016}
  catch:
    handle: {link: catch, point: [0.034, 0, 0], approach: [-1, 0, 0], closing: [0, 1, 0], width: 0.008}
  door:
    handle: {link: door, point: [0.05, 0.24, 0.05], approach: [-1, 0, 0], closing: [0, 1, 0], width: 0.016}

# Only the simulator reads what follows.
locks:
  - {joint: cabinet_drawer, master: key, free_between: {width: 0.349, within: [0.175, 2.967]}, stiffer: 3}
  - {joint: chest_drawer, master: slider, free_between: {width: 0.034, within: [0.01, 0.12]}, stiffer: 3}
  - {joint: door, master: catch, free_between: [[2.79, 3.15]], stiffer: 3}
