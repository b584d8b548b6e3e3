spirv_headers = dependency('SPIRV-Headers')
spirv_includes = spirv_headers.get_variable(pkgconfig: 'includedir')

common_sources += files(
  'classify.c',
  'outline.c',
  'summary.c',
)
common_sources += custom_target(
  output: 'opcodes.c',
  input: ['generate_opcodes.py', spirv_includes / 'spirv/unified1/spirv.core.grammar.json'],
  command: [python, '@INPUT@', '@OUTPUT@'],
)

common_dependencies += spirv_headers.partial_dependency(compile_args: true, includes: true)
