/* Records a call that creates pipelines, with the driver's creation feedback for each of them. */
#pragma once

#include "layer/device/device.h"

/*
 * Asks for feedback, unless the program does so itself. `chain` is the pNext of a copy of the
 * create info, and `stage_count` its number of stages. The device must have
 * `features.creation_feedback`.
 */
void compile_call_request_feedback(struct arena *arena, const void **chain, uint32_t stage_count);
/* Counts a new pipeline, once it is tracked. `chain` is the pNext that the driver got. */
void compile_call_add_pipeline(struct call *call, struct device *device, VkPipeline pipeline,
                               const void *chain);
