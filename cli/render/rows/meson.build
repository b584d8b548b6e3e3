cli_sources += files(
  'call_rows.c',
  'csv.c',
  'jsonl.c',
  'memory_rows.c',
  'row_writer.c',
  'shader_rows.c',
)
