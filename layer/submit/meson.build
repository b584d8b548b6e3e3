layer_sources += files(
  'batches.c',
  'execution.c',
  'injected_cmdbufs.c',
  'label_matches.c',
  'label_stacks.c',
  'queue.c',
  'self_timed.c',
  'shared_shaders.c',
  'submit.c',
)
