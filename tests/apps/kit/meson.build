glslang = find_program('glslangValidator')

# spirv.process('name.vert') gives "name.vert.h", which defines the array name_vert.
spirv = generator(
  python,
  output: '@PLAINNAME@.h',
  arguments: [
    meson.current_source_dir() / 'embed_shader.py', glslang.full_path(), '@INPUT@', '@OUTPUT@',
    '@EXTRA_ARGS@',
  ],
)

kit_library = static_library(
  'kit',
  'commands.c', 'descriptors.c', 'device.c', 'objects.c', 'pass.c', 'pipeline.c', 'scene.c',
  spirv.process('shaders/kit.comp', 'shaders/kit.frag', 'shaders/kit.vert'),
  include_directories: project_includes,
  dependencies: [vulkan_loader, threads],
)

kit = declare_dependency(
  link_with: kit_library,
  include_directories: project_includes,
  dependencies: [vulkan_loader, threads],
)
