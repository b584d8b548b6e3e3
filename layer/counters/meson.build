core_sources += files(
  'catalog.c',
  'counter.c',
  'define.c',
  'error.c',
  'formula.c',
  'formula_parse.c',
  'hardware.c',
  'name.c',
  'packing.c',
  'plan.c',
  'selection.c',
  'shipped.c',
  'source.c',
)

# It reaches Vulkan only through pointers that it is given, so it links anywhere.
core_sources += files('../collect/device_counters.c')
