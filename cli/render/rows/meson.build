cli_sources += files(
  'csv.c',
  'jsonl.c',
  'shader_rows.c',
)
