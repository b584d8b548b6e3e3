cmocka = dependency('cmocka')

# One line for each test, in alphabetical order: NAME is built from test_NAME.c.
unit_tests = [
  'capture',
  'catalog',
  'formula',
  'map',
  'memory',
  'os',
  'pattern',
  'plan',
  'scopes',
  'settings',
]

foreach name : unit_tests
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: [core, capture_walk, cmocka]))
endforeach

if get_option('tool')
  foreach name : ['lanes', 'series', 'units']
    test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: [cli, cmocka]))
  endforeach
endif
