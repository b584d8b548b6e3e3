/*
 * The demo's frame: a lake among rocks, drawn as a small game would. A shadow pass, then a main
 * pass in which the water is far too costly and the smoke is drawn over the same pixels again and
 * again, then a compute post-process. It has labels and object names, and knows nothing of vktally.
 */
#pragma once

#include "tests/apps/kit/kit.h"

#define RENDERER_WIDTH 480
#define RENDERER_HEIGHT 272

/* As in the shaders. */
enum shape {
    SHAPE_TERRAIN,
    SHAPE_ROCK,
    SHAPE_WATER,
    SHAPE_SMOKE,
    SHAPE_COUNT,
};

struct renderer_load {
    uint32_t work_percent; /* scales the loops of the shaders; no count changes with it */
    uint32_t extra_smoke;  /* further layers of overdraw */
};

/* Its Vulkan objects belong to the kit. */
struct renderer {
    struct kit *kit;
    struct renderer_load load;
    struct kit_pass shadow_pass, main_pass;
    VkPipeline shadow_pipelines[SHAPE_COUNT], main_pipelines[SHAPE_COUNT], post_pipeline;
    VkDescriptorSet descriptors;
    struct kit_buffer picture; /* RGBA8, row by row */
};

void renderer_init(struct renderer *renderer, struct kit *kit, struct renderer_load load);
/* Records one whole frame into a command buffer that has begun. */
void renderer_record(const struct renderer *renderer, VkCommandBuffer commands, uint32_t frame);
