cli_sources += files(
  'counter_columns.c',
  'diff_text.c',
  'document.c',
  'memory_table.c',
  'per_call_table.c',
  'per_frame_table.c',
  'report_head.c',
  'report_text.c',
  'shader_changes.c',
  'shader_text.c',
  'transfer_table.c',
  'vulkan_call_table.c',
)
