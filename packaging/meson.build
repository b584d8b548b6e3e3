install_data(
  'vktally.bash',
  rename: 'vktally',
  install_dir: get_option('datadir') / 'bash-completion/completions',
)

if meson.can_run_host_binaries()
  custom_target(
    'manual',
    input: ['write_manual.py', 'vktally.1.in', tool],
    output: 'vktally.1',
    command: [python, '@INPUT@'],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif

# The CMake package finds the other files by relative paths, so that the prefix can be moved.
cmake_folder = get_option('datadir') / 'cmake/vktally'
cmake_values = {'VERSION': meson.project_version()}
foreach name, folder : {
  'PREFIX': '.', 'INCLUDEDIR': get_option('includedir'), 'LIBDIR': get_option('libdir'),
}
  relative = run_command(
    python, '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
    get_option('prefix') / folder, get_option('prefix') / cmake_folder,
    check: true,
  )
  cmake_values += {name: relative.stdout().strip()}
endforeach
foreach name : ['vktally-config.cmake', 'vktally-config-version.cmake']
  configure_file(
    input: name + '.in', output: name, configuration: cmake_values, install_dir: cmake_folder,
  )
endforeach
