vktally_header = declare_dependency(include_directories: include_directories('.'))
meson.override_dependency('vktally', vktally_header)

# A layer built alone goes beside a whole install, and must not take its files away with it.
if get_option('tool') and not meson.is_subproject()
  install_headers('vktally/vktally.h', 'vktally/vktally.hpp', subdir: 'vktally')
  import('pkgconfig').generate(
    name: 'vktally',
    description: 'GPU times and counters for a Vulkan program, through the vktally layer',
    install_dir: get_option('datadir') / 'pkgconfig',
  )
endif
