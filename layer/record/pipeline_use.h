/*
 * Copies what a scope needs of the bound pipeline into the recording. A recording that does so
 * often remembers its copies, so that binding a pipeline again costs one comparison.
 */
#pragma once

#include "common/util/hash.h"
#include "layer/record/recorder.h"

enum {
    USE_CACHE_SIZE = 256
};

/* It lies in the recording's arena. */
struct use_cache {
    uint64_t pipeline_changes; /* the object table's count, for which the entries are valid */
    struct cached_use {
        uint64_t key; /* a pipeline's handle, or a hash of the handles of shader objects */
        const struct pipeline_use *use;
    } entries[USE_CACHE_SIZE];
};

static inline struct cached_use *use_cache_entry(struct use_cache *cache, uint64_t key)
{
    return &cache->entries[hash_pair(key, 0) % USE_CACHE_SIZE];
}

/* NULL if the recording has no valid copy at hand. */
static inline const struct pipeline_use *pipeline_use_find(const struct recorder *r, uint64_t key)
{
    struct use_cache *cache = r->state.use_cache;
    if (!cache || cache->pipeline_changes != r->device->objects.pipeline_changes)
        return NULL;
    const struct cached_use *entry = use_cache_entry(cache, key);
    return entry->key == key ? entry->use : NULL;
}

/* The copy of what is bound at `point`, which lives as long as the recording. NULL if memory ran
 * out. */
const struct pipeline_use *pipeline_use_get(struct recorder *r, enum bind_point point);

/* What is bound at `point`. It lives as long as the recording. NULL for BIND_NONE, or if memory ran
 * out. */
static inline const struct pipeline_use *pipeline_use_bound(struct recorder *r,
                                                            enum bind_point point)
{
    if (point == BIND_NONE)
        return NULL;
    struct bound_pipeline *binding = &r->state.bindings[point];
    if (!binding->use)
        binding->use = pipeline_use_get(r, point);
    return binding->use;
}
