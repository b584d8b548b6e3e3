add_languages('cpp', native: false)

foreach name, arguments : {'shipped': [], 'shipped-off': ['-DVKTALLY_OFF']}
  executable(
    name, 'shipped.c', 'scoped.cpp',
    c_args: arguments,
    cpp_args: [arguments, '-std=c++11', '-fno-exceptions', '-fno-rtti'],
    dependencies: [kit, vktally_header],
  )
endforeach
