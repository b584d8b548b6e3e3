cli_sources += files(
  'excerpt.c',
  'lcov.c',
  'listing_text.c',
)
