# One line for each file and each dependency, in alphabetical order.
cli_sources = files(
  'command.c',
  'help.c',
  'process.c',
  'start_stop.c',
)
cli_dependencies = [
  core,
  vulkan_loader,
]
cli_arguments = []

# Everything but main(), so that unit tests and fuzzers can link it with `dependencies: cli`.
cli_library = static_library(
  'vktally_cli', cli_sources,
  c_args: cli_arguments,
  dependencies: cli_dependencies,
)
cli = declare_dependency(link_with: cli_library, dependencies: cli_dependencies)

tool = executable('vktally', 'main.c', dependencies: cli, install: true)
