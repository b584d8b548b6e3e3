# libFuzzer targets. They need a build of their own:
#
#   CC=clang meson setup build/fuzz -Dfuzz=true && ninja -C build/fuzz fuzzers
#
# One line for each, in alphabetical order: fuzz_NAME is built from fuzz_NAME.c. A run starts from
# the files in seeds/NAME/, and uses NAME.dict if there is one.
fuzzers = [
  'baseline',
  'capture',
  'formula',
  'listing',
  'settings',
  'spirv',
]

if get_option('fuzz')
  fuzzer_targets = []
  foreach name : fuzzers
    fuzzer_targets += executable(
      'fuzz_' + name, 'fuzz_' + name + '.c',
      dependencies: [cli, capture_walk, rewriter],
      link_args: '-fsanitize=fuzzer',
    )
  endforeach
  alias_target('fuzzers', tool, fuzzer_targets)
endif
