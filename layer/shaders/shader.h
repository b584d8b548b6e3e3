/*
 * The program's shaders, as the capture describes them and as the layer counts them.
 *
 * The program may destroy a module before its pipeline runs, and a pipeline before the worker gets
 * to its results. So all three structs are reference-counted. Any thread may call these functions,
 * and each release accepts NULL.
 */
#pragma once

#include <stdatomic.h>

#include "common/spirv/stage.h"
#include "common/spirv/summary.h"
#include "common/util/memory.h"
#include "layer/device/objects.h"
#include "layer/device/ring.h"

/* A SPIR-V module. It never changes. */
struct shader_code {
    atomic_uint references;
    uint64_t hash;
    size_t size;
    struct spirv_summary *summary; /* or NULL */
    bool has_words;                /* they are kept only for `shaders=code` */
    uint32_t words[];
};

/* One stage of a pipeline, or a shader object. Pipelines that link a library share its shaders. */
struct stage_shader {
    atomic_uint references;
    uint64_t id;           /* of its stage object in the capture */
    uint64_t named_object; /* the id that a late name would go to, or 0 */
    VkShaderStageFlagBits stage;
    const char *name, *entry_point; /* the first is empty if the program gave none */
    uint32_t code_hash;
    struct shader_code *code; /* NULL if the layer has not seen the code that runs */
    bool has_facts;
    struct spirv_shader facts; /* else zeros */

    /* These are set if it has a rewritten module, which adds to `values`. */
    struct counting_plan *plan;
    struct ring_region values;
    uint32_t remarks; /* scope flags for its counts */
    /* Its latest submit was not measured; see layer/submit/shared_shaders.h. */
    bool ran_unmeasured;
    uint32_t unmeasured_queue;

    /* Only the worker uses these. */
    bool is_mixed;
    struct shader_tally *tally; /* see layer/worker/shader_tallies.h */
};

/* The shaders and the state of a pipeline, or of one shader object. */
struct pipeline_shaders {
    atomic_uint references;
    struct device *device;
    _Atomic uint64_t written_id; /* the latest id under which the capture describes it, or 0 */
    uint32_t state[STATE_COUNT];
    bool discards_primitives; /* rasterizerDiscardEnable is fixed, and on */
    ARRAY(char) statistics;   /* as the capture stores them */

    /* The same with rewritten modules. At most one is set, and lives as long as the program's. */
    VkPipeline twin;
    VkShaderEXT twin_shader;
    uint64_t link;             /* the same for shader objects that are linked; else 0 */
    const char *why_uncounted; /* a constant clause, if a twin was wanted and there is none */

    uint32_t count;
    struct stage_shader *shaders[];
};

enum shader_stage shader_stage_of(VkShaderStageFlagBits stage);

/* These return NULL when memory runs out. */
struct shader_code *shader_code_create(const uint32_t *words, size_t size, bool keep_words);
/* Copies the texts of `shader`, and takes a reference to its code. */
struct stage_shader *shader_create(const struct stage_shader *shader,
                                   const VkSpecializationInfo *constants);
/* It has room for `capacity` shaders, and owns a reference to each that is added. */
struct pipeline_shaders *pipeline_shaders_create(struct device *device, uint32_t capacity);

void shader_code_release(struct shader_code *code);
/* Frees the shader's plan and values. No twin may use them. */
void shader_drop_plan(struct stage_shader *shader);
void pipeline_shaders_release(struct pipeline_shaders *pipeline);

/* Passes the caller's reference to the module's object. `code` may be NULL. */
void object_take_code(struct object *module, struct shader_code *code);
/* The same, and returns `object`. The twin is destroyed with it, or at once if that is NULL. */
struct object *object_take_shaders(struct object *object, struct pipeline_shaders *pipeline);

static inline bool pipeline_shaders_have_twin(const struct pipeline_shaders *pipeline)
{
    return pipeline && (pipeline->twin || pipeline->twin_shader);
}
