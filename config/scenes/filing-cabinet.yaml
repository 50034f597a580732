# A central key, and drawers that each open only while the others are shut.
version: 1
urdf: ../../urdf/filing_cabinet.urdf.xacro
pose: {xyz: [0.76, -0.19, 0], rpy: [0, 0, 3.14159]}

joints:
  key:
    handle: {link: key, point: [0.034, 0, 0], approach: [-1, 0, 0], closing: [0, 1, 0], width: 0.008}
  top:
    handle: {link: top, point: [0.05, 0, 0], approach: [-1, 0, 0], closing: [0, 0, 1], width: 0.016}
  middle:
    handle: {link: middle, point: [0.05, 0, 0], approach: [-1, 0, 0], closing: [0, 0, 1], width: 0.016}
  bottom:
    handle: {link: bottom, point: [0.05, 0, 0], approach: [-1, 0, 0], closing: [0, 0, 1], width: 0.016}

# Only the simulator reads what follows.
locks:
  - {joint: top, master: key, free_between: [[2.4, 3.15]], stiffer: 3}
  - {joint: middle, master: key, free_between: [[2.4, 3.15]], stiffer: 3}
  - {joint: bottom, master: key, free_between: [[2.4, 3.15]], stiffer: 3}
  - {joint: top, master: middle, free_between: [[-0.01, 0.012]]}
  - {joint: top, master: bottom, free_between: [[-0.01, 0.012]]}
  - {joint: middle, master: top, free_between: [[-0.01, 0.012]]}
  - {joint: middle, master: bottom, free_between: [[-0.01, 0.012]]}
  - {joint: bottom, master: top, free_between: [[-0.01, 0.012]]}
  - {joint: bottom, master: middle, free_between: [[-0.01, 0.012]]}
