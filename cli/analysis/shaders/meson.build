cli_sources += files(
  'collector.c',
  'inventory.c',
  'table.c',
  'wording.c',
)
