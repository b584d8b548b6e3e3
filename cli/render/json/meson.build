cli_sources += files(
  'baseline_json.c',
  'diff_json.c',
  'memory_json.c',
  'report_json.c',
  'shader_json.c',
  'summary_json.c',
)
