# One line for each file and each dependency, in alphabetical order.
cli_sources = files(
  'child.c',
  'command.c',
  'devices.c',
  'export.c',
  'export_csv.c',
  'export_jsonl.c',
  'help.c',
  'input.c',
  'output.c',
  'process.c',
  'layer_path.c',
  'run.c',
  'run_clocks.c',
  'run_notes.c',
  'start_stop.c',
  'text.c',
)
cli_dependencies = [
  core,
  vulkan_loader,
]
cli_arguments = [
  '-DINSTALLED_DATA_FOLDER="@0@"'.format(get_option('prefix') / get_option('datadir')),
  '-DMANIFEST_NAME="@0@"'.format(manifest_name),
]

# Everything but main(), so that unit tests and fuzzers can link it with `dependencies: cli`.
cli_library = static_library(
  'vktally_cli', cli_sources,
  c_args: cli_arguments,
  dependencies: cli_dependencies,
)
cli = declare_dependency(link_with: cli_library, dependencies: cli_dependencies)

tool = executable('vktally', 'main.c', dependencies: cli, install: true)
