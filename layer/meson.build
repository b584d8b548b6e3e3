# The parts that call no Vulkan are one library, shared by the layer, the tool and the unit tests.
core_sources = []
core_dependencies = [threads, vulkan_headers]
layer_sources = []

subdir('util')
subdir('counters')
subdir('capture')
subdir('scopes')

core_library = static_library(
  'vktally_core', core_sources,
  include_directories: project_includes,
  dependencies: core_dependencies,
  c_args: ['-ffunction-sections', '-fdata-sections'],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
core = declare_dependency(
  link_with: core_library,
  include_directories: project_includes,
  dependencies: core_dependencies,
)

generated = custom_target(
  input: ['hooks/generate.py', vulkan_registry],
  output: ['dispatch.h', 'commands.c'],
  command: [python, '@INPUT@', '@OUTPUT@'],
)

subdir('hooks')
subdir('record')
subdir('collect')
subdir('api')

layer_library = shared_library(
  'VkLayer_vktally', generated, layer_sources,
  dependencies: core,
  # Walking a pNext chain reads structs through other types.
  c_args: ['-fno-strict-aliasing', '-fno-plt'],
  gnu_symbol_visibility: 'hidden',
  # The loader unloads a layer with the last instance, but what it has said and which captures it
  # has written must be known for as long as the process lives.
  link_args: ['-Wl,-z,nodelete', '-Wl,--exclude-libs,ALL', '-Wl,--gc-sections'],
  install: true,
)
