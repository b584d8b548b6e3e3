layer_sources = []

generator = [python, files('generate.py'), vulkan_registry, files('newer_vulkan.txt'), '@OUTPUT@']

subdir('device')
subdir('shaders')
subdir('record')
subdir('submit')
subdir('worker')
subdir('api')
subdir('hooks')

layer_library = shared_library(
  'VkLayer_vktally', layer_sources,
  dependencies: common,
  # Walking a pNext chain reads structs through other types.
  c_args: ['-fno-strict-aliasing', '-fno-plt'],
  gnu_symbol_visibility: 'hidden',
  # The loader unloads a layer with the last instance. nodelete keeps it loaded, so that it remembers
  # which warnings it has logged and which captures it has written in this process.
  link_args: ['-Wl,-z,nodelete', '-Wl,--exclude-libs,ALL', '-Wl,--gc-sections'],
  install: true,
)
