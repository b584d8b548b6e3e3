executable('make_capture', 'make_capture.c', dependencies: core)
