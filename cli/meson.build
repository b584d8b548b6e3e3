# One line for each file and each dependency, in alphabetical order.
cli_sources = files(
  'child.c',
  'command.c',
  'counters.c',
  'devices.c',
  'diff.c',
  'diff/change.c',
  'diff/comparison.c',
  'diff/document.c',
  'diff/gate.c',
  'diff/gate_parse.c',
  'diff/json.c',
  'diff/listing.c',
  'diff/prose.c',
  'doctor.c',
  'doctor_device.c',
  'export.c',
  'export_csv.c',
  'export_jsonl.c',
  'help.c',
  'input.c',
  'layer_path.c',
  'output.c',
  'process.c',
  'report.c',
  'report_rows.c',
  'report_text.c',
  'run.c',
  'run_clocks.c',
  'run_notes.c',
  'start_stop.c',
  'summary/baseline_read.c',
  'summary/baseline_write.c',
  'summary/builder.c',
  'summary/choice.c',
  'summary/findings.c',
  'summary/grouping.c',
  'summary/index.c',
  'summary/ledger.c',
  'summary/load.c',
  'summary/omissions.c',
  'summary/remarks.c',
  'summary/series.c',
  'summary/slowest.c',
  'summary/summary.c',
  'summary/units.c',
  'table.c',
  'text.c',
  'top.c',
  'view.c',
)
cli_dependencies = [
  cc.find_library('m'),
  core,
  dependency('jansson', version: '>=2.14'),
  dependency('ncursesw').as_system(),
  vulkan_loader,
]
cli_arguments = [
  '-DINSTALLED_DATA_FOLDER="@0@"'.format(get_option('prefix') / get_option('datadir')),
  '-DMANIFEST_NAME="@0@"'.format(manifest_name),
]

subdir('html')
subdir('top')
subdir('trace')

# Everything but main(), so that unit tests and fuzzers can link it with `dependencies: cli`.
cli_library = static_library(
  'vktally_cli', cli_sources,
  c_args: cli_arguments,
  dependencies: cli_dependencies,
)
cli = declare_dependency(link_with: cli_library, dependencies: cli_dependencies)

tool = executable('vktally', 'main.c', dependencies: cli, install: true)
