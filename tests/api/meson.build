executable(
  'api-scenes',
  'scenes/engine.c', 'scenes/random_calls.c',
  'scenes/device.c', 'scenes/failures.c', 'scenes/main.c', 'scenes/misuse.c', 'scenes/rig.c',
  'scenes/secondaries.c', 'scenes/sessions.c', 'scenes/shaders.c', 'scenes/tags.c',
  'scenes/control.c', 'scenes/random_frames.c', 'scenes/snapshot_rig.c', 'scenes/snapshots.c',
  '../shim/scenes/heap.c',
  'scenes/plain_copies.c', 'scenes/painter.c',
  spirv.process('scenes/painted.frag', 'scenes/painted.vert'),
  dependencies: [kit, vktally_header, cc.find_library('dl', required: false)],
)

if xcb.found()
  executable(
    'api-presents', 'presents.c', 'scenes/rig.c', 'scenes/snapshot_rig.c',
    link_with: window_library,
    dependencies: [kit, vktally_header],
  )
endif

foreach name, arguments : {'api-absent': [], 'api-off': ['-DVKTALLY_OFF']}
  executable(name, 'absent.c', 'absent_main.c', c_args: arguments, dependencies: [kit, vktally_header])
endforeach

# The first release's client, built with that release's header and with the current one.
executable(
  'api-first-client', 'version1/client.c',
  include_directories: include_directories('version1'),
  dependencies: kit,
)
executable('api-first-client-rebuilt', 'version1/client.c', dependencies: [kit, vktally_header])
