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
