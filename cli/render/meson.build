cli_sources += files(
  'call_fields.c',
  'lanes.c',
  'module_files.c',
  'numbered_siblings.c',
  'report_rows.c',
  'view.c',
)

subdir('rows')
subdir('text')
subdir('json')
subdir('trace')
subdir('html')
subdir('top')
subdir('annotate')
