cli_sources += files('chrome.c', 'lanes.c', 'perfetto.c', 'protobuf.c', 'trace.c')
