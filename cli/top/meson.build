cli_sources += files('locate.c', 'rows.c', 'screen.c', 'window.c')
