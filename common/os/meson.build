common_sources += files(
  'child.c',
  'file.c',
  'gpu_clocks.c',
  'isolate.c',
  'mailbox.c',
  'os.c',
  'output.c',
  'path.c',
  'pause_switch.c',
  'process.c',
  'terminal.c',
  'thread.c',
)
