/*
 * A twin is a pipeline or shader object like the program's, but with rewritten modules that count.
 * The program's own stays as it is, and runs whenever time is measured.
 *
 * A twin is made within the program's call, while its create info is valid. It never enters the
 * program's pipeline cache. Where none can be made, `why_uncounted` is set.
 */
#pragma once

#include "layer/device/device.h"
#include "layer/shaders/create_info.h"

void twin_create_graphics(struct pipeline_shaders *pipeline,
                          const VkGraphicsPipelineCreateInfo *info, struct fragment_tests tests);
void twin_create_compute(struct pipeline_shaders *pipeline,
                         const VkComputePipelineCreateInfo *info);
/*
 * For the shaders of one vkCreateShadersEXT. Linked ones get their twins together or not at all.
 * Any of `shaders` may be NULL.
 */
void twin_create_shaders(struct device *device, struct pipeline_shaders *const *shaders,
                         const VkShaderCreateInfoEXT *infos, uint32_t count);
