rewriter = declare_dependency(
  link_with: static_library('rewriter', rewriter_sources, dependencies: common),
  dependencies: common,
)

executable('rewrite_module', 'rewrite_module.c', dependencies: rewriter)
