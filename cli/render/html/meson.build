cli_sources += files('frames.c', 'html.c', 'timeline.c')
cli_sources += custom_target(
  'html_page',
  input: files(
    'page/page.html',
    'page/chart.js',
    'page/data.js',
    'page/dom.js',
    'page/format.js',
    'page/main.js',
    'page/page.css',
    'page/timeline.js',
    'page/tree.js',
  ),
  output: 'page.c',
  command: [python, files('embed_page.py'), '@OUTPUT@', '@INPUT@'],
)
cli_sources += files('diff_html.c')
