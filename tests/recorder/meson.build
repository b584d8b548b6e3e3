if xcb.found()
  executable(
    'long-run',
    'long_run.c', 'pipe_wait.c', 'small_disk.c', 'worker_pace.c', '../calls/virtual_clock.c',
    spirv.process('../apps/scenes/shaders/plain.vert'),
    link_with: window_library,
    dependencies: kit,
  )
endif
