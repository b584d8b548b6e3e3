layer_sources += files(
  'call_writer.c',
  'device_capture.c',
  'event_builder.c',
  'memory_writer.c',
  'pipeline_objects.c',
  'shader_objects.c',
  'shader_tallies.c',
  'timeline.c',
  'worker.c',
)
