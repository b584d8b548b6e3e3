/*
 * The demo's frame: a lake among rocks, drawn as a small game would draw it. It has a shadow pass,
 * a main pass and a compute post-process. The main pass has two problems for a profiler to find:
 * the water's shader is far too costly, and the smoke causes heavy overdraw. The renderer sets
 * debug labels and object names, and does not use vktally.
 */
#pragma once

#include "tests/apps/kit/kit.h"

#define RENDERER_WIDTH 480
#define RENDERER_HEIGHT 272

/* The shaders use the same numbers. */
enum shape {
    SHAPE_TERRAIN,
    SHAPE_ROCK,
    SHAPE_WATER,
    SHAPE_SMOKE,
    SHAPE_COUNT,
};

struct renderer_load {
    uint32_t work_percent; /* scales the shaders' loops, which changes no pipeline statistic */
    uint32_t extra_smoke;  /* further layers of overdraw */
};

struct renderer_code {
    const uint32_t *words;
    size_t size; /* in bytes */
};

/* The test kit owns and destroys its Vulkan objects. */
struct renderer {
    struct kit *kit;
    struct renderer_load load;
    struct kit_pass shadow_pass, main_pass;
    VkPipeline shadow_pipelines[SHAPE_COUNT], main_pipelines[SHAPE_COUNT], post_pipeline;
    VkDescriptorSet descriptors;
    struct kit_buffer picture; /* RGBA8, row by row */
};

void renderer_init(struct renderer *renderer, struct kit *kit, struct renderer_load load);
/* The shaders of the main pass. */
struct renderer_code renderer_vertex_code(void);
struct renderer_code renderer_fragment_code(enum shape shape);
/* Records one whole frame. `commands` must be in the recording state. */
void renderer_record(const struct renderer *renderer, VkCommandBuffer commands, uint32_t frame);
