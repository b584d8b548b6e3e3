/*
 * Reads a pipeline's create info. Vulkan ignores many of its pointers, which may then be garbage,
 * so every rule on which of them are valid is here.
 */
#pragma once

#include "common/util/arena.h"
#include "layer/shaders/shader.h"

/* The flags of a create info. A chained VkPipelineCreateFlags2CreateInfo replaces its own. */
uint64_t create_info_flags(const void *chain, VkPipelineCreateFlags flags);
/* Changes them in a copy of a create info. False if its chain cannot be edited. */
bool create_info_set_flags(struct arena *arena, const void **chain, VkPipelineCreateFlags *flags,
                           uint64_t value);
/* Whether the pipeline comes from binaries, so that the driver ignores its modules. */
bool create_info_has_binaries(const void *chain);

/* The number of stages that the info itself gives. */
uint32_t graphics_stage_count(const VkGraphicsPipelineCreateInfo *info);

/* What a pipeline's state means for counting its fragment shader. */
struct fragment_tests {
    bool may_reject;   /* the depth or stencil test is on, or dynamic */
    bool may_be_early; /* running them before the shader would not change the picture */
};

/* Adds the state that the info itself gives to `pipeline`, which has that of its libraries. */
struct fragment_tests graphics_read_state(const VkGraphicsPipelineCreateInfo *info,
                                          struct object_table *objects,
                                          struct pipeline_shaders *pipeline);
