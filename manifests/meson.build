# The loader keeps one layer of each name, so the 32-bit layer has a name of its own.
bits = cc.sizeof('void *') * 8
manifest_name = 'VkLayer_vktally.@0@.json'.format(bits)
library_name = 'libVkLayer_vktally.so'

# A loader shows programs every instance extension of an implicit layer, but fails vkCreateInstance
# if they enable one that is newer than itself, as vulkaninfo would. So the version of the system's
# loader decides whether to list it. The layer reads the extension's struct in either case.
instance_extensions = ''
if dependency('vulkan', version: '>=1.3.272', required: false).found()
  instance_extensions = '{"name": "VK_EXT_layer_settings", "spec_version": "2"}'
endif

manifest_template = configure_file(
  input: 'layer.json.in',
  output: 'template.json',
  configuration: {
    'NAME': 'VK_LAYER_VKTALLY_profiler' + (bits == 64 ? '' : '_@0@'.format(bits)),
    'BITS': bits,
    'INSTANCE_EXTENSIONS': instance_extensions,
    'VERSION': meson.project_version(),
  },
)

add_languages('c', native: true)
print_settings = executable(
  'print_settings', 'print_settings.c', settings_table_source,
  include_directories: project_includes,
  override_options: ['b_sanitize=none'],
  native: true,
)

# A program ships this folder beside its executable, where vktally_instance_create() looks for it.
copy_folder = get_option('libdir') / 'vktally-layer-@0@'.format(bits)
install_symlink(library_name, pointing_to: '..' / library_name, install_dir: copy_folder)

# Writes three manifests: one to install, one for that folder, and one for the build tree. The last
# two have relative library paths, so that they can be moved.
custom_target(
  'manifest',
  input: ['write_manifest.py', manifest_template, vulkan_registry, print_settings],
  output: [manifest_name, 'VkLayer_vktally.json'],
  command: [
    python, '@INPUT@',
    '--write', '@OUTPUT0@', get_option('prefix') / get_option('libdir') / library_name,
    '--write', '@OUTPUT1@', '../..' / library_name,
    '--write', meson.project_build_root() / 'share/vulkan/implicit_layer.d' / manifest_name,
    '../../../layer' / library_name,
  ],
  install: true,
  install_dir: [
    get_option('datadir') / 'vulkan/implicit_layer.d',
    copy_folder / 'vulkan/implicit_layer.d',
  ],
)
