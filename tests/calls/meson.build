executable('calls', 'calls.c', spirv.process('../apps/scenes/shaders/plain.vert'), dependencies: kit)
if xcb.found()
  executable('game', 'game.c', 'virtual_clock.c', link_with: window_library, dependencies: kit)
endif
