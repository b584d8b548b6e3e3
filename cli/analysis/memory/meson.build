cli_sources += files(
  'allocations.c',
  'growth.c',
  'periods.c',
  'range_set.c',
  'reader.c',
  'usage.c',
  'wording.c',
)
cli_sources += custom_target(
  'vulkan_names',
  output: 'vulkan_names.c',
  command: [python, files('generate_names.py'), vulkan_registry, '@OUTPUT@'],
)
