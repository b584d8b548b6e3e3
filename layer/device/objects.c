#include "layer/device/objects.h"

#include <string.h>

#include "common/model/events.h"
#include "common/util/hash.h"
#include "common/util/memory.h"

#define DESCRIBED_ENTRIES 4096

static struct object *init(struct object *object, const char *description)
{
    object->creations = 1;
    object->description = description;
    object->stages = VK_SHADER_STAGE_ALL;
    object->samples = 1;
    return object;
}

/* `extra_size` bytes follow the struct, and then the description. */
static struct object *create(const char *description, size_t extra_size)
{
    size_t facts_size = sizeof(struct object) + extra_size;
    size_t text_size = strlen(description) + 1;
    struct object *object = memory_alloc_or_reserve(1, facts_size + text_size);
    return object ? init(object, memcpy((char *)object + facts_size, description, text_size))
                  : NULL;
}

struct object *object_create_optional(void)
{
    struct object *object = memory_alloc(1, sizeof(*object));
    return object ? init(object, "") : NULL;
}

struct object *object_create(const char *description, uint32_t subpass_count)
{
    struct object *object = create(description, subpass_count * sizeof(struct subpass));
    if (object)
        object->subpass_count = subpass_count;
    return object;
}

struct object *object_create_with_spans(const char *description, const struct shader_span *spans,
                                        uint32_t span_count)
{
    struct object *object = create(description, span_count * sizeof(*spans));
    if (object) {
        object->spans = memcpy(object + 1, spans, span_count * sizeof(*spans));
        object->span_count = span_count;
    }
    return object;
}

/* Returns CAPTURE_OBJECT_TYPE_COUNT for a type that captures do not hold. */
static enum capture_object_type capture_type_of(enum object_type type)
{
    switch (type) {
    case OBJECT_PIPELINE:
        return CAPTURE_OBJECT_PIPELINE;
    case OBJECT_SHADER_MODULE:
    case OBJECT_SHADER:
        return CAPTURE_OBJECT_SHADER;
    case OBJECT_RENDER_PASS:
        return CAPTURE_OBJECT_RENDER_PASS;
    default:
        return CAPTURE_OBJECT_TYPE_COUNT;
    }
}

static void destroy_object(void *any)
{
    struct object *object = any;
    if (object->release_shaders)
        object->release_shaders(object);
    given_name_finish(&object->name);
    memory_free(object);
}

/* A pipeline also holds its unnamed shaders, which may have late names. */
static void hold_ids(struct object_table *objects, enum object_type type,
                     const struct object *object, int change)
{
    if (capture_type_of(type) == CAPTURE_OBJECT_TYPE_COUNT && type != OBJECT_SWAPCHAIN)
        return;
    object_log_hold(objects->log, object->first_id, change);
    if (object->current_id != object->first_id)
        object_log_hold(objects->log, object->current_id, change);
    for (uint32_t i = 0; i < object->span_count; i++)
        object_log_hold(objects->log, object->spans[i].shader, change);
}

bool object_register(struct object_table *objects, enum object_type type, uint64_t handle,
                     struct object *object)
{
    if (!object)
        return false;
    if (capture_type_of(type) != CAPTURE_OBJECT_TYPE_COUNT) {
        object->first_id = object_log_new_id(objects->log, capture_type_of(type));
        object->current_id = object->first_id;
    }
    struct object *equal = object_find(objects, type, handle);
    if (equal) {
        equal->creations++;
    } else if (handle && map_insert(&objects->by_type[type], handle, object)) {
        hold_ids(objects, type, object, 1);
        return true;
    }
    destroy_object(object);
    return equal != NULL;
}

static void count_change(struct object_table *objects, enum object_type type)
{
    if (type == OBJECT_PIPELINE || type == OBJECT_SHADER)
        objects->pipeline_changes++;
}

void object_forget(struct object_table *objects, enum object_type type, uint64_t handle)
{
    struct object *object = object_find(objects, type, handle);
    if (object && --object->creations == 0) {
        map_remove(&objects->by_type[type], handle);
        if (object->shaders)
            *object_described_entry(objects, handle) = 0;
        hold_ids(objects, type, object, -1);
        destroy_object(object);
        count_change(objects, type);
    }
}

void object_table_init(struct object_table *objects, struct object_log *log)
{
    objects->log = log;
    _Atomic uint64_t *described = memory_alloc(DESCRIBED_ENTRIES, sizeof(*described));
    objects->described = described ? described : &objects->only_described;
    objects->described_mask = described ? DESCRIBED_ENTRIES - 1 : 0;
    for (int type = 0; type < OBJECT_TYPE_COUNT; type++)
        objects->by_type[type] = (struct map)MAP_INITIALIZER;
}

void object_table_finish(struct object_table *objects)
{
    for (int type = 0; type < OBJECT_TYPE_COUNT; type++)
        map_finish(&objects->by_type[type], destroy_object);
    if (objects->described_mask)
        memory_free(objects->described);
}

struct object *object_find(struct object_table *objects, enum object_type type, uint64_t handle)
{
    return map_find(&objects->by_type[type], handle);
}

void object_set_name(struct object_table *objects, enum object_type type, struct object *object,
                     const char *text)
{
    if (!given_name_set(&object->name, text))
        return;
    const char *name = given_name_or(&object->name, "");
    /* An id that follows from the name is the same each time that the name comes back. */
    if (object->was_named) {
        hold_ids(objects, type, object, -1);
        object->current_id =
            object_log_id_of_hash(hash_bytes(name, strlen(name), object->first_id));
        hold_ids(objects, type, object, 1);
    } else if (object->is_used) {
        object_log_add_late_name(objects->log, object->first_id, capture_type_of(type), name);
    }
    object->was_named = true;
    count_change(objects, type);
}

bool given_name_set(struct given_name *name, const char *text)
{
    if (strncmp(given_name_or(name, ""), text ? text : "", SCOPE_NAME_MAX) == 0)
        return false;
    size_t length = text ? strnlen(text, SCOPE_NAME_MAX) : 0;
    char *copy = length ? memory_alloc_or_reserve(length + 1, 1) : NULL;
    if (copy)
        memcpy(copy, text, length);
    memory_free(name->previous);
    name->previous = atomic_exchange(&name->text, copy);
    return true;
}

const char *given_name_or(const struct given_name *name, const char *fallback)
{
    const char *text = name->text;
    return text ? text : fallback;
}

void given_name_finish(struct given_name *name)
{
    memory_free(name->text);
    memory_free(name->previous);
}
