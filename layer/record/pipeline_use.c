#include "layer/record/pipeline_use.h"

#include <string.h>

#include "layer/device/pipeline_description.h"

/* A recording with fewer copies than this is not worth the memory of a cache. */
#define USES_BEFORE_CACHE 16

static struct pipeline_use *copy_use(struct recording *recording, const struct pipeline_use *head,
                                     const struct shader_span *spans, const char *name)
{
    size_t name_size = strlen(name) + 1;
    struct pipeline_use *use = arena_alloc(
        &recording->arena, sizeof(*use) + head->span_count * sizeof(*spans) + name_size);
    if (!use) {
        recording_mark_incomplete(recording);
        return NULL;
    }
    *use = *head;
    for (uint32_t i = 0; i < head->span_count; i++)
        use->spans[i] = spans[i];
    memcpy(&use->spans[head->span_count], name, name_size);
    return use;
}

static void add_shaders(struct recording *recording, struct pipeline_use *use,
                        struct pipeline_shaders *const *parts, uint32_t count,
                        uint32_t counted_parts)
{
    struct shader_set *set =
        arena_alloc(&recording->arena, sizeof(*set) + count * sizeof(struct pipeline_shaders *));
    if (!set) {
        recording_mark_incomplete(recording);
        return;
    }
    *set = (struct shader_set){recording->shader_sets, use, count, counted_parts};
    for (uint32_t i = 0; i < count; i++) {
        set->parts[i] = parts[i];
        parts[i]->references++;
    }
    use->shaders = recording->shader_sets = set;
}

static const struct pipeline_use *use_pipeline(struct recorder *r, enum bind_point point)
{
    uint64_t handle = r->state.bindings[point].pipeline;
    struct object *pipeline = object_find(&r->device->objects, OBJECT_PIPELINE, handle);
    if (!pipeline)
        return copy_use(r->recording, &(struct pipeline_use){0}, NULL, "unnamed");
    const char *name = object_use_name(pipeline);
    struct pipeline_use head = {.object = pipeline->current_id,
                                .code_hash = pipeline->code_hash,
                                .span_count = name ? 0 : pipeline->span_count};
    struct pipeline_use *use =
        copy_use(r->recording, &head, pipeline->spans, name ? name : pipeline->description);
    if (use && pipeline->shaders &&
        (device_counts_shaders(r->device) ||
         (r->device->frames.enabled && pipeline->shaders->written_id != head.object)))
        add_shaders(r->recording, use, &pipeline->shaders, 1,
                    (r->state.twin_stages & stages_of_point(point)) != 0);
    return use;
}

static const struct pipeline_use *use_shaders(struct recorder *r, enum bind_point point)
{
    struct pipeline_description description;
    pipeline_description_init(&description);
    uint64_t ids = 0;
    struct pipeline_shaders *parts[SHADER_STAGES];
    uint32_t count = 0, counted_parts = 0;
    bool knows_all = true;
    for (size_t stage = 0; stage < SHADER_STAGES; stage++) {
        uint64_t handle = r->state.shaders[stage];
        if (handle && point_of_stage(stage) == point) {
            struct object *shader = object_find(&r->device->objects, OBJECT_SHADER, handle);
            pipeline_description_add_shader_object(&description, shader);
            ids = hash_pair(ids, shader ? shader->current_id : UINT64_MAX);
            knows_all &= shader && shader->shaders;
            counted_parts |= (r->state.twin_stages >> stage & 1) << count;
            parts[count++] = shader ? shader->shaders : NULL;
        }
    }
    struct pipeline_use head = {.object = object_log_id_of_hash(ids),
                                .code_hash = description.code_hash,
                                .span_count = description.span_count};
    struct pipeline_use *use =
        copy_use(r->recording, &head, description.spans,
                 description.name.length ? description.name.text : "unnamed");
    if (use && count && knows_all)
        add_shaders(r->recording, use, parts, count, counted_parts);
    else if (counted_parts)
        recording_mark_incomplete(r->recording);
    return use;
}

static uint64_t key_of_shaders(const struct recorder *r, enum bind_point point)
{
    uint64_t key = point;
    for (size_t stage = 0; stage < SHADER_STAGES; stage++) {
        if (point_of_stage(stage) == point)
            key = hash_pair(key, r->state.shaders[stage]);
    }
    return key;
}

/* Returns a cache whose entries are valid, or NULL. */
static struct use_cache *prepare_cache(struct recorder *r)
{
    struct recorder_state *state = &r->state;
    uint64_t changes = r->device->objects.pipeline_changes;
    if (state->use_cache && state->use_cache->pipeline_changes == changes)
        return state->use_cache;
    if (!state->use_cache && ++state->uncached_uses == USES_BEFORE_CACHE)
        state->use_cache = arena_alloc(&r->recording->arena, sizeof(*state->use_cache));
    if (state->use_cache) {
        memset(state->use_cache->entries, 0, sizeof(state->use_cache->entries));
        state->use_cache->pipeline_changes = changes;
    }
    return state->use_cache;
}

const struct pipeline_use *pipeline_use_get(struct recorder *r, enum bind_point point)
{
    uint64_t pipeline = r->state.bindings[point].pipeline;
    uint64_t key = pipeline ? pipeline : key_of_shaders(r, point);
    uint32_t twin_stages = r->state.twin_stages & stages_of_point(point);
    key = twin_stages ? hash_pair(key, twin_stages) : key;
    const struct pipeline_use *use = pipeline_use_find(r, key);
    if (use)
        return use;
    struct use_cache *cache = prepare_cache(r);
    use = pipeline ? use_pipeline(r, point) : use_shaders(r, point);
    if (cache)
        *use_cache_entry(cache, key) = (struct cached_use){key, use};
    return use;
}
