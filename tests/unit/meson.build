cmocka = dependency('cmocka')

# Each test_NAME.c is one program. One line for each, in alphabetical order.
unit_tests = [
  'capture',
  'catalog',
  'decimal',
  'formula',
  'json_writer',
  'lanes',
  'map',
  'memory',
  'os',
  'path_matcher',
  'pattern',
  'plan',
  'scope_objects',
  'scopes',
  'series',
  'settings',
  'shorten',
  'spirv_classify',
  'spirv_summary',
  'table',
  'text_input',
  'units',
  'utf8',
]

foreach name : unit_tests
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: [cli, capture_walk, cmocka]))
endforeach

# The layer is no library to link with, so these tests compile the files that they are about.
foreach name, sources : {
  'budget': files('../../layer/device/budget.c'),
  'frames': files('../../layer/device/frame_progress.c', '../../layer/device/frame_watch.c', '../../layer/device/frames.c', '../../layer/device/budget.c'),
  'rewrite': rewriter_sources,
  'windows': files('../../layer/device/windows.c'),
}
  test(name, executable('test_' + name, 'test_' + name + '.c', sources,
                        dependencies: [common, cmocka]))
endforeach
