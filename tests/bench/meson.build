executable(
  'bench-scene',
  'frames.c', 'scene.c', 'server.c', 'workload.c', spirv.process('triangles.vert'),
  dependencies: kit,
)

executable('bench-demo', 'demo.c', 'server.c', link_with: demo_renderer, dependencies: kit)
executable('bench-capture', 'capture.c', dependencies: cli)
executable('bench-scheduler', 'bench_scheduler.c', dependencies: common)
executable('bench-tags', 'tags.c', dependencies: [kit, vktally_header])
