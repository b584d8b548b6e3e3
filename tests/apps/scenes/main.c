#include "tests/apps/scenes/scenes.h"

#include <string.h>

void scene_run_plain_frame(struct kit *kit)
{
    struct kit_pass pass = kit_pass(kit, NULL);
    VkCommandBuffer commands = kit_primary(kit, 0);
    kit_begin_pass(commands, &pass, 0);
    kit_draw(commands, kit_pipeline(kit, &pass, NULL), 30);
    kit_end_pass(commands, &pass);
    kit_dispatch(commands, kit_compute_pipeline(kit, NULL), 5);
    kit_end_and_run(kit, commands);
}

struct kit_buffer scene_buffer(struct kit *kit, VkBufferUsageFlags usage, const void *data,
                               size_t size)
{
    struct kit_buffer buffer = kit_buffer(kit, size, usage);
    memcpy(buffer.data, data, size);
    return buffer;
}

int main(int argc, char **argv)
{
    const struct kit_scene *const tables[] = {
        address_scenes,
        command_scenes,
        creation_scenes,
        ecosystem_scenes,
        generated_scenes,
        name_scenes,
        ray_scenes,
        shader_object_scenes,
        shader_scenes,
        thread_scenes,
        transfer_scenes,
        workgroup_scenes,
        NULL,
    };
    return kit_main(argc, argv, tables);
}
