shared_module(
  'VkLayer_vktally_shim',
  'layer/clock.c', 'layer/commands.c', 'layer/entry.c', 'layer/faults.c', 'layer/memory.c',
  'layer/objects.c', 'layer/performance.c', 'layer/physical.c', 'layer/pools.c',
  'layer/queries.c', 'layer/queues.c', 'layer/settings.c', 'layer/sync.c',
  dependencies: [vulkan_headers, threads],
  gnu_symbol_visibility: 'hidden',
)
configure_file(input: 'VkLayer_vktally_shim.json', output: '@PLAINNAME@', copy: true)
