# Without libdrm's copy of the kernel's headers the rest still builds, and the clock tests fail.
libdrm = dependency('libdrm', required: false)
if libdrm.found()
  shared_module(
    'amdgpu_standin', 'amdgpu_standin.c',
    dependencies: [
      vulkan_headers,
      libdrm.partial_dependency(compile_args: true, includes: true),
      cc.find_library('dl'),
    ],
    override_options: ['b_sanitize=none'],
  )
endif
shared_module('intel_standin', 'intel_standin.c', override_options: ['b_sanitize=none'])
executable('clocks_client', 'clocks_client.c', dependencies: common)
executable('driver_passes', 'driver_passes.c', dependencies: vulkan_loader)
executable('print_catalog', 'print_catalog.c', dependencies: common)
executable('five_covers', 'five_covers.c', dependencies: kit)
