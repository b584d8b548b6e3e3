/*
 * What the layer keeps of every module, from one pass over its code.
 *
 * The program may free the code before it creates a pipeline, and only the pipeline gives the entry
 * point and the specialization constants. So the code is first reduced to a few words for each
 * entry point. Any thread may call these functions.
 */
#pragma once

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

#include "common/model/shader.h"

struct spirv_summary;

/* What a summary says about one shader. The texts live as long as the summary. */
struct spirv_shader {
    const char *source_file; /* of the entry point's function; empty without debug information */
    /* Such as "water.frag", "blur_main" or "post.hlsl:blur_main"; empty if the debug information
     * says no more than "main". */
    const char *debug_name;
    /* Zeros if the stage has none, or if it is not certain. The product fits into 32 bits. */
    uint32_t workgroup_size[3];
    uint32_t static_counts[STATIC_COUNT];
};

/* Returns one block for memory_free(). NULL if the bytes are no module, or memory runs out. */
struct spirv_summary *spirv_summary_create(const uint32_t *code, size_t size);

/*
 * False, with empty texts and zeros in `shader`, if the module has no such entry point. `summary`
 * and `specialization` may be NULL.
 */
bool spirv_summary_find(const struct spirv_summary *summary, const char *entry_point,
                        VkShaderStageFlagBits stage, const VkSpecializationInfo *specialization,
                        struct spirv_shader *shader);
