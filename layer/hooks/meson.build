layer_sources += files(
  'command_buffers.c',
  'compile_call.c',
  'device.c',
  'entry.c',
  'hooked_device.c',
  'host_copies.c',
  'instance.c',
  'layer_settings.c',
  'memory.c',
  'objects.c',
  'pipelines.c',
  'queues.c',
  'resources.c',
  'unknown.c',
  'unknown_wrappers.c',
  'waits.c',
)

layer_sources += custom_target(output: 'commands.c', command: generator)
