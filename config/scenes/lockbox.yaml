# Five joints, each freed by the one before.
version: 1
urdf: ../../urdf/lockbox.urdf.xacro
pose: {xyz: [0.8, -0.19, 0], rpy: [0, 0, 3.14159]}

joints:
  upper_dial:
    handle: {link: upper_dial, point: [0.034, 0, 0], approach: [-1, 0, 0], closing: [0, 1, 0], width: 0.008}
  upper_slider:
    handle: {link: upper_slider, point: [0.04, 0, 0], approach: [-1, 0, 0], closing: [0, 1, 0], width: 0.014}
  lower_dial:
    handle: {link: lower_dial, point: [0.034, 0, 0], approach: [-1, 0, 0], closing: [0, 1, 0], width: 0.008}
  lower_slider:
    handle: {link: lower_slider, point: [0.04, 0, 0], approach: [-1, 0, 0], closing: [0, 1, 0], width: 0.014}
  drawer:
    handle: {link: drawer, point: [0.05, 0, 0], approach: [-1, 0, 0], closing: [0, 0, 1], width: 0.016}

# Only the simulator reads what follows.
locks:
  - {joint: upper_slider, master: upper_dial, free_between: {width: 0.89, within: [0.2, 3.14]}, stiffer: 3}
  - {joint: lower_dial, master: upper_slider, free_between: {width: 0.034, within: [0.01, 0.12]}, stiffer: 3}
  - {joint: lower_slider, master: lower_dial, free_between: {width: 0.89, within: [0.2, 3.14]}, stiffer: 3}
  - {joint: drawer, master: lower_slider, free_between: {width: 0.034, within: [0.01, 0.12]}, stiffer: 3}
