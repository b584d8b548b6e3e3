core_sources += files(
  'control.c',
  'log.c',
  'memory.c',
  'os.c',
  'pattern.c',
  'run_note.c',
  'text.c',
)
