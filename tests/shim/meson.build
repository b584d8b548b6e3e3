shared_module(
  'VkLayer_vktally_shim',
  'layer/clock.c', 'layer/commands.c', 'layer/display.c', 'layer/entry.c', 'layer/faults.c',
  'layer/heaps.c', 'layer/memory.c', 'layer/objects.c', 'layer/performance.c', 'layer/physical.c',
  'layer/pools.c', 'layer/queries.c', 'layer/queues.c', 'layer/settings.c', 'layer/shaders.c',
  'layer/sync.c',
  dependencies: [vulkan_headers, threads],
  gnu_symbol_visibility: 'hidden',
)
import('fs').copyfile('VkLayer_vktally_shim.json')

executable(
  'shim-scenes',
  'scenes/devices.c', 'scenes/failures.c', 'scenes/fixture.c', 'scenes/heap.c', 'scenes/main.c',
  'scenes/mistakes.c', 'scenes/processes.c', 'scenes/sandbox.c', 'scenes/submits.c',
  'scenes/translators.c',
  dependencies: [kit, cc.find_library('dl', required: false)],
)
