/*
 * The scenes that the player cannot play, because they need their own create infos, extension
 * commands or threads. Each scene's comment describes its work, and the tests hold the expected
 * counts.
 */
#pragma once

#include "tests/apps/kit/kit.h"

extern const struct kit_scene address_scenes[], command_scenes[], creation_scenes[],
    ecosystem_scenes[], generated_scenes[], name_scenes[], ray_scenes[], shader_object_scenes[],
    shader_scenes[], thread_scenes[], transfer_scenes[], workgroup_scenes[];

/* One submit: a pass with a draw of 30 vertices, then a dispatch of 5 groups. Vulkan 1.0. */
void scene_run_plain_frame(struct kit *kit);
/* A buffer that holds a copy of `data`. */
struct kit_buffer scene_buffer(struct kit *kit, VkBufferUsageFlags usage, const void *data,
                               size_t size);
