cli_sources += files(
  'debug_lines.c',
  'hottest_loop.c',
  'loops.c',
  'profile.c',
)
