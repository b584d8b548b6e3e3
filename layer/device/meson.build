layer_sources += files(
  'budget.c',
  'call_log.c',
  'chain.c',
  'device.c',
  'device_request.c',
  'family.c',
  'features.c',
  'frame_progress.c',
  'frame_watch.c',
  'frames.c',
  'instance.c',
  'memory_log.c',
  'memory_table.c',
  'name_builder.c',
  'object_log.c',
  'objects.c',
  'pipeline_description.c',
  'quirks.c',
  'ring.c',
  'shader_features.c',
  'slots.c',
  'windows.c',
)

layer_sources += custom_target(output: 'dispatch.h', command: generator)
layer_sources += custom_target(output: 'formats.c', command: generator)
layer_sources += custom_target(output: 'struct_sizes.c', command: generator)
