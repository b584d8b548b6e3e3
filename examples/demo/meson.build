demo_renderer = static_library(
  'demo-renderer',
  'renderer.c',
  # With -g a module holds its source, for `vktally annotate`.
  spirv.process(
    'shaders/post.comp', 'shaders/scene.frag', 'shaders/scene.vert', 'shaders/shadow.frag',
    'shaders/water.frag',
    extra_args: '-g',
  ),
  dependencies: kit,
)

demo_program = executable('vktally-demo', 'main.c', link_with: demo_renderer, dependencies: kit)
