subdir('kit')

player_library = static_library(
  'player',
  'player/commands.c', 'player/objects.c', 'player/queue.c', 'player/script.c',
  dependencies: kit,
)
executable('player', 'player/main.c', link_with: player_library, dependencies: kit)

executable(
  'scenes',
  'scenes/addresses.c',
  'scenes/commands.c', 'scenes/creation.c', 'scenes/ecosystem.c', 'scenes/generated.c',
  'scenes/main.c', 'scenes/names.c', 'scenes/rays.c', 'scenes/shader_objects.c',
  'scenes/shaders.c', 'scenes/threads.c', 'scenes/transfers.c', 'scenes/workgroups.c',
  spirv.process(
    'scenes/shaders/double.geom', 'scenes/shaders/empty.rgen', 'scenes/shaders/feedback.vert',
    'scenes/shaders/flat.tesc', 'scenes/shaders/flat.tese', 'scenes/shaders/pair.task',
    'scenes/shaders/plain.vert', 'scenes/shaders/sized.comp', 'scenes/shaders/triangle.mesh',
    'scenes/shaders/wide.comp',
  ),
  dependencies: kit,
)

xcb = dependency('xcb', required: false)
if xcb.found()
  window_library = static_library('window', 'window.c', dependencies: [kit, xcb])
  executable('windows', 'windows.c', link_with: window_library, dependencies: kit)
endif
