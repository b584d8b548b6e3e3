#include "tests/shaders/player/shader_player.h"

int main(void)
{
    static struct shader_player player;
    const struct step *const tables[] = {
        device_steps,        stage_steps,          pipeline_steps,
        shader_object_steps, shader_command_steps, command_steps,
        queue_steps,         object_steps,         NULL,
    };
    player_run(&player.base, tables);
    KIT_EXPECT(player.base.kit);
    shader_objects_finish(&player);
    pipelines_finish(&player);
    stages_finish(&player);
    kit_destroy(player.base.kit);
    return 0;
}
