/*
 * Tracks the bound pipelines and shader objects. Binding is frequent, so a name is looked up only
 * when a scope needs it.
 */
#pragma once

#include "layer/record/pipeline_use.h"

/* These return what the driver is to bind. For shader objects that may be `bound`, filled in. */
VkPipeline bindings_set_pipeline(struct recorder *r, VkPipelineBindPoint point,
                                 VkPipeline pipeline);
const VkShaderEXT *bindings_set_shaders(struct recorder *r, uint32_t count,
                                        const VkShaderStageFlagBits *stages,
                                        const VkShaderEXT *shaders,
                                        VkShaderEXT bound[SHADER_STAGES]);
/* Call it where the bound state becomes undefined, or may come from another command buffer. */
void bindings_forget(struct recorder *r);

/* The invocations in one workgroup of the bound compute shader, or 0 if that is not known. */
uint32_t bindings_workgroup_invocations(struct recorder *r);
