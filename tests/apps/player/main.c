#include "tests/apps/player/player.h"

int main(void)
{
    static struct player player;
    const struct step *const tables[] = {command_steps, queue_steps, object_steps, NULL};
    player_run(&player, tables);
    kit_destroy(player.kit);
    return 0;
}
