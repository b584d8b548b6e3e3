executable(
  'shader-player',
  'player/commands.c', 'player/device.c', 'player/main.c', 'player/pipelines.c',
  'player/shader_objects.c', 'player/stages.c',
  link_with: player_library,
  dependencies: kit,
)
