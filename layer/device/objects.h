/*
 * What the layer remembers about the program's objects: a name for each, and the few facts that
 * decide which queries are valid or give a count without one. Handles are never wrapped, and
 * look-ups take no lock.
 *
 * A scope keeps the name that its object had when it was recorded. If it had none, the object's
 * first name reaches the capture as a late name. A renamed object gets another id, because a
 * program may rename one object for each use.
 */
#pragma once

#include "common/util/map.h"
#include "layer/device/object_log.h"
#include "layer/device/vulkan.h"

enum object_type {
    OBJECT_PIPELINE,
    OBJECT_SHADER_MODULE,
    OBJECT_SHADER,
    OBJECT_RENDER_PASS,
    OBJECT_MEMORY,
    OBJECT_BUFFER,
    OBJECT_SWAPCHAIN,
    OBJECT_IMAGE,
    OBJECT_IMAGE_VIEW,
    OBJECT_QUERY_POOL,
    OBJECT_TYPE_COUNT,
};

enum memory_place {
    MEMORY_UNKNOWN, /* also of a sparse resource */
    MEMORY_HOST,
    MEMORY_DEVICE, /* DEVICE_LOCAL, whether or not the host can map it */
};

/* A debug name that the program set. All zeros means that there is none. */
struct given_name {
    _Atomic(char *) text;
    char *previous; /* kept until the next change, since another thread may still be copying it */
};

/* The part of a pipeline's description that stands for a shader which had no name. */
struct shader_span {
    uint32_t shader; /* its id in the capture */
    uint16_t offset, length;
};

struct subpass {
    uint32_t view_mask;
    bool has_color, has_depth_stencil; /* it uses such an attachment */
};

struct object {
    atomic_uint creations; /* a driver may give one handle to several equal objects */
    struct given_name name;
    const char *description; /* used when the program gave it no name */
    /* Pipelines, shaders and render passes have ids in the capture. */
    uint64_t first_id;
    _Atomic uint64_t current_id;
    atomic_bool is_used; /* by a scope or a pipeline */
    bool was_named;

    uint32_t code_hash; /* of a shader module's code; else see pipeline_description.h */
    uint32_t span_count;
    const struct shader_span *spans;
    VkShaderStageFlags stages; /* of a pipeline; all of them if that is not known */
    /* See layer/shaders/shader.h. */
    struct shader_code *code;                       /* of a shader module, or NULL */
    struct pipeline_shaders *shaders;               /* of a pipeline or shader object, or NULL */
    void (*release_shaders)(struct object *object); /* set with either of those */

    /* Of memory, buffers, images and swapchains. */
    VkDeviceSize size, mapped_size;
    uint64_t next_image; /* links the handles of a swapchain's images */
    enum memory_place place;
    bool is_bound, is_imported;
    atomic_bool backs_sparse;
    VkFormat format;
    uint32_t layers;

    uint32_t samples;
    VkQueryType query_type;
    uint32_t subpass_count;
    struct subpass subpasses[];
};

#define TESSELLATION_STAGES \
    (VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT | VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT)
#define OPTIONAL_STAGES (VK_SHADER_STAGE_GEOMETRY_BIT | TESSELLATION_STAGES)

struct object_table {
    struct map by_type[OBJECT_TYPE_COUNT];
    struct object_log *log;
    /* Some pipeline may have one of OPTIONAL_STAGES. Until then a bind needs no look-up. */
    atomic_bool has_optional_stages;
    /* Counts the pipelines and shader objects that were renamed or destroyed. */
    _Atomic uint64_t pipeline_changes;
    /* Handles of pipelines and shader objects that the capture has described, each at the place
     * that its hash gives. Binding one of these needs no look-up. */
    _Atomic uint64_t *described;
    uint32_t described_mask;
    _Atomic uint64_t only_described; /* the whole table, if memory ran out */
};

static inline _Atomic uint64_t *object_described_entry(struct object_table *objects,
                                                       uint64_t handle)
{
    uint64_t hash = handle * UINT64_C(0x9E3779B97F4A7C15) >> 52;
    return &objects->described[hash & objects->described_mask];
}

void object_table_init(struct object_table *objects, struct object_log *log);
void object_table_finish(struct object_table *objects);

/* Creates an object that has no handle yet. `description` is copied. NULL when memory runs out. */
struct object *object_create(const char *description, uint32_t subpass_count);
/* The same for an object without which the layer only loses a count. It spares the reserve. */
struct object *object_create_optional(void);
struct object *object_create_with_spans(const char *description, const struct shader_span *spans,
                                        uint32_t span_count);
/* Takes ownership of `object`, also when it fails. Returns false for a NULL object. */
bool object_register(struct object_table *objects, enum object_type type, uint64_t handle,
                     struct object *object);
/*
 * Call it before the driver destroys the handle, because another thread may get the same handle at
 * once.
 */
void object_forget(struct object_table *objects, enum object_type type, uint64_t handle);

/* NULL for a null or unknown handle. */
struct object *object_find(struct object_table *objects, enum object_type type, uint64_t handle);
/* Sets the name of a pipeline, shader or render pass, as given_name_set() does. */
void object_set_name(struct object_table *objects, enum object_type type, struct object *object,
                     const char *text);

/* Returns the object's given name or NULL, and notes that a late name would now be of use. */
static inline const char *object_use_name(struct object *object)
{
    if (!object->is_used)
        object->is_used = true;
    return object->name.text;
}

/* NULL or an empty text removes the name. Returns whether the name has changed. */
bool given_name_set(struct given_name *name, const char *text);
const char *given_name_or(const struct given_name *name, const char *fallback);
void given_name_finish(struct given_name *name);
