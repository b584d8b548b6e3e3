demo_program = executable(
  'vktally-demo',
  'main.c', 'renderer.c',
  spirv.process('shaders/post.comp', 'shaders/scene.frag', 'shaders/scene.vert', 'shaders/shadow.frag'),
  dependencies: kit,
)
