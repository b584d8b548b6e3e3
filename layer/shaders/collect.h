/* Finds the shaders of a new pipeline or shader object, by each way in which code can reach it. */
#pragma once

#include "layer/device/device.h"
#include "layer/shaders/shader.h"

/* The stages that a create info gives, and the libraries that it links. */
struct pipeline_sources {
    const void *chain;
    const VkPipelineShaderStageCreateInfo *stages;
    uint32_t stage_count;
    const VkPipelineLibraryCreateInfoKHR *libraries; /* or NULL */
};

/* These return NULL when memory runs out. The pipeline's own stages come last, in their order. */
struct pipeline_shaders *collect_pipeline(struct device *device,
                                          const struct pipeline_sources *sources);
struct pipeline_shaders *collect_shader_object(struct device *device,
                                               const VkShaderCreateInfoEXT *info);
struct shader_code *collect_code(const struct device *device, const uint32_t *words, size_t size);

/* NULL for a library that the layer does not know. */
struct pipeline_shaders *collect_find_library(struct device *device, VkPipeline library);
