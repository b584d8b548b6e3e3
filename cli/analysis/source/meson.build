cli_sources += files(
  'coverage.c',
  'debug_lines.c',
  'decompile.c',
  'disassemble.c',
  'hottest_loop.c',
  'libraries.c',
  'listing.c',
  'loops.c',
  'profile.c',
  'source_file.c',
  'source_text.c',
)

cli_dependencies += [
  dependency('spirv-cross-c-shared').as_system(),
  dependency('SPIRV-Tools', version: '>=2022.1').as_system(),
  # Some distributions have SPIRV-Tools only as a static library, which is written in C++.
  cc.find_library('stdc++'),
]
