executable(
  'bench-scene',
  'frames.c', 'scene.c', 'workload.c', spirv.process('triangles.vert'),
  dependencies: kit,
)
