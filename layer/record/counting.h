/*
 * Counting in shaders, while a command buffer is recorded: which twins are bound in place of the
 * program's pipelines, which shaders each segment runs, and where their values are read.
 *
 * The choice is made when the program binds, and nothing is ever bound again: that is not allowed
 * during transform feedback, and it could undo dynamic state.
 */
#pragma once

#include "layer/record/recorder.h"

/* Whether a pipeline or shader object that is bound now is replaced by its twin, if it has one. */
static inline bool counting_is_on(const struct recorder *r)
{
    const uint32_t forbidding = SCOPE_NOT_SAMPLED | SCOPE_REPLAYED | SCOPE_PROTECTED |
                                SCOPE_UNKNOWN_COMMAND | SCOPE_DEVICE_LOST;
    return r->state.sampling.shaders && !(recorder_blockers(r) & forbidding);
}

/* Returns what to bind in place of the program's pipeline. Call it while counting_is_on(). */
VkPipeline counting_choose_pipeline(struct recorder *r, VkPipeline pipeline);
/* The same for any bind of a shader object. `rebound` are all the stages that the call binds. */
VkShaderEXT counting_choose_shader(struct recorder *r, VkShaderEXT shader,
                                   VkShaderStageFlags rebound);

/* Decides whether the segment that is being opened has shader counts, or else flags why not. */
void counting_open_segment(struct recorder *r, enum bind_point point);
/* Call it outside render passes, after work. Reads what the shaders have counted, if it may. */
void counting_read(struct recorder *r);
