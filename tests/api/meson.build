executable(
  'api-scenes',
  'scenes/device.c', 'scenes/failures.c', 'scenes/main.c', 'scenes/misuse.c', 'scenes/rig.c',
  'scenes/secondaries.c', 'scenes/sessions.c', 'scenes/tags.c', '../shim/scenes/heap.c',
  dependencies: [kit, vktally_header, cc.find_library('dl', required: false)],
)
