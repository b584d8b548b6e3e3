executable('memory-player', 'player.c', dependencies: kit)
