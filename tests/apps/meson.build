subdir('kit')

executable('scenes', 'scenes/main.c', dependencies: kit)
