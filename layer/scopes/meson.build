core_sources += files(
  'builder.c',
  'columns.c',
  'framer.c',
  'part.c',
  'paths.c',
  'span.c',
  'stream.c',
  'sum.c',
  'tree.c',
  'words.c',
)
