cli_sources += files(
  'annotate.c',
  'baseline.c',
  'counters.c',
  'diff.c',
  'doctor.c',
  'export.c',
  'report.c',
  'run.c',
  'save.c',
  'shaders.c',
  'start_stop.c',
  'top.c',
)
