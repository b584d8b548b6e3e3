common_sources += files(
  'calls.c',
  'grid.c',
  'kinds.c',
  'position.c',
  'span.c',
  'sum.c',
)
