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
