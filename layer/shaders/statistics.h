/*
 * What the driver says about a compiled pipeline, such as its registers, spills and size, through
 * VK_KHR_pipeline_executable_properties.
 */
#pragma once

#include "layer/device/device.h"
#include "layer/shaders/shader.h"

/*
 * Asks for statistics in a copy of a create info. It does not if the program's call could then end
 * differently, because a driver may leave its cache unused for such a pipeline.
 */
void statistics_request(struct arena *arena, const void **chain, VkPipelineCreateFlags *flags);
/* Sets `pipeline->statistics`, if the pipeline was created with `flags` that ask for them. */
void statistics_read(struct pipeline_shaders *pipeline, VkPipeline handle, uint64_t flags);
