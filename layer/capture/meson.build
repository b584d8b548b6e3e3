# Only xxHash's header is used: its code is compiled in, and hidden.
core_dependencies += dependency('libxxhash').partial_dependency(compile_args: true, includes: true)
core_sources += files(
  'decoder.c',
  'description.c',
  'encoder.c',
  'file.c',
  'format.c',
  'reader.c',
  'sink.c',
  'status.c',
  'writer.c',
)
