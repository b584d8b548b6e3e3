project(
  'vktally', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'],
)

subdir('include')
if meson.is_subproject()
  subdir_done()
endif

cc = meson.get_compiler('c')
python = find_program('python3')

add_project_arguments(
  '-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64',
  '-DVKTALLY_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla', '-Wformat=2',
  language: 'c',
)

if get_option('fuzz')
  fuzz_arguments = ['-fsanitize=fuzzer-no-link,address,undefined', '-fno-sanitize-recover=all']
  add_project_arguments(fuzz_arguments, language: 'c')
  add_project_link_arguments(fuzz_arguments, language: 'c')
endif

# The headers and vk.xml must be of one version, so one prefix gives both.
vulkan_prefix = get_option('vulkan_prefix')
if vulkan_prefix == ''
  vulkan_prefix = dependency('vulkan').get_variable(pkgconfig: 'prefix')
  vulkan_headers = dependency('vulkan').partial_dependency(compile_args: true, includes: true)
else
  # Only Vulkan's folders: such a prefix may also have an iconv.h, which would hide libc's.
  vulkan_links = meson.current_build_dir() / 'vulkan-headers'
  run_command('mkdir', '-p', vulkan_links, check: true)
  run_command(
    'ln', '-sf', vulkan_prefix / 'include/vulkan', vulkan_prefix / 'include/vk_video', vulkan_links,
    check: true,
  )
  vulkan_headers = declare_dependency(compile_args: ['-isystem', vulkan_links])
endif
vulkan_registry = files(vulkan_prefix / 'share/vulkan/registry/vk.xml')

project_includes = include_directories('.')
threads = dependency('threads')

subdir('common')
subdir('layer')
subdir('manifests')
if get_option('tool') or get_option('tests')
  vulkan_library = dependency('vulkan').partial_dependency(link_args: true, links: true)
  vulkan_loader = [vulkan_headers, vulkan_library]
  subdir('cli')
endif
if get_option('tool')
  subdir('packaging')
endif
if get_option('tests')
  subdir('tests')
  subdir('examples')
  subdir('tests/bench') # after the demo, which it measures
endif
