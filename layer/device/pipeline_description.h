/*
 * Describes a pipeline, or a set of bound shader objects, by its shaders: a name for people, and a
 * hash that tells its code from that of other pipelines. Both stay the same from run to run.
 */
#pragma once

#include "layer/device/name_builder.h"

/* Further unnamed shaders keep their part of the name even if the program names them later. */
#define SHADER_SPANS_MAX 8

struct pipeline_description {
    struct name_builder name;
    /* A sum over the shaders, so that neither their order nor the use of libraries changes it. */
    uint32_t code_hash;
    VkShaderStageFlags stages;
    uint32_t span_count;
    struct shader_span spans[SHADER_SPANS_MAX];
};

uint32_t hash_shader_code(const void *code, size_t size);
/* For these, `module` is the stage's, or NULL. The name is NULL if the program gave none. */
uint32_t stage_code_hash(const VkPipelineShaderStageCreateInfo *stage, const struct object *module);
const char *stage_given_name(const VkPipelineShaderStageCreateInfo *stage, struct object *module);

void pipeline_description_init(struct pipeline_description *description);
/*
 * Adds a shader by its entry point and a hash of its code and its specialization constants:
 * "main@1c9a04f2". With a `name` it is added by that.
 */
void pipeline_description_add_code(struct pipeline_description *description, const char *name,
                                   const char *entry_point, uint32_t code_hash,
                                   const VkSpecializationInfo *specialization);
/* Adds each stage of a pipeline in that form, or by its module's name if it has one. */
void pipeline_description_add_stages(struct pipeline_description *description,
                                     struct object_table *objects,
                                     const VkPipelineShaderStageCreateInfo *stages, uint32_t count);
/* These accept NULL, for an object that the layer does not know. */
void pipeline_description_add_library(struct pipeline_description *description,
                                      const struct object *library);
void pipeline_description_add_shader_object(struct pipeline_description *description,
                                            struct object *shader);

/* Creates the object of a pipeline or shader object, as object_create() does. */
struct object *pipeline_description_to_object(const struct pipeline_description *description);
