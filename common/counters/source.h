/*
 * A source is where a counter's numbers come from: the CPU, a type of query, or a formula. This
 * table tells the catalog which queue families offer a source's counters, and tells the scheduler
 * what to record for them.
 *
 * The table covers listing and planning only. A new type of query also needs code in the layer that
 * records it and reads it back, and a place for its results in `struct event_segment`, in the
 * capture and in `struct segment_sum`.
 */
#pragma once

#include "common/counters/counter.h"

/* What one queue family of a device can count. */
struct family_description {
    VkQueueFlags flags;
    bool timestamps;
    uint32_t builtins; /* BUILTIN_BIT()s that its queries can count */
    bool shaders;      /* the shaders that it runs can be counted */
    uint32_t hardware_count;
    VkPerformanceCounterKHR *hardware;
    VkPerformanceCounterDescriptionKHR *hardware_descriptions;
};

/* The queries to record on one queue family in one counter pass. */
struct pass_queries {
    bool time;
    uint32_t builtins; /* BUILTIN_BIT()s */
    uint32_t hardware_count;
    uint32_t *hardware;         /* catalog indices, ascending */
    uint32_t *hardware_indices; /* the same counters, for pCounterIndices */
    bool render_pass_scope;     /* one of them has COUNTER_RENDER_PASS_SCOPE */
    bool shaders; /* run the counting twins. Such a pass has none of the queries above. */
};

struct source_operations {
    const char *name;
    /* Whether a queue family offers a shipped counter. NULL if no shipped counter needs asking. */
    bool (*offers)(const struct family_description *family, uint32_t counter);
    /* Adds a counter to the queries that a family records. NULL if the source needs no query. */
    void (*request)(const struct counter *counter, uint32_t family, struct pass_queries *queries);
    /* One counter pass holds only some of its counters; catalog_fits_one_pass() says which. */
    bool is_limited;
};

extern const struct source_operations counter_sources[SOURCE_COUNT];

static inline const struct source_operations *source_of(const struct counter *counter)
{
    return &counter_sources[counter->definition.source];
}

/* The word that users see, such as "timestamps". */
const char *counter_source_name(enum counter_source source);
