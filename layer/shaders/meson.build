# The tests of the rewriter compile these too.
rewriter_sources = files(
  'rewrite_builder.c',
  'rewrite_code.c',
  'rewrite_entry.c',
  'rewrite_flow.c',
  'rewrite_output.c',
  'rewrite_plan.c',
  'rewrite_regions.c',
)

layer_sources += rewriter_sources
layer_sources += files(
  'collect.c',
  'create_info.c',
  'shader.c',
  'statistics.c',
  'twin.c',
)
