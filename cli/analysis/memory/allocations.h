/*
 * A capture's heaps and all its allocations. Programs make far fewer of those than resources, so a
 * first pass keeps them, and a second can then tell where each resource lies.
 */
#pragma once

#include "cli/analysis/memory/periods.h"
#include "common/format/file.h"

struct allocation {
    uint64_t id, size;
    struct memory_period life;
    uint32_t properties;
    uint8_t heap, flags; /* the latter is enum memory_flag */
};

struct allocations {
    struct memory_heaps heaps;     /* none if the capture does not follow memory */
    ARRAY(struct allocation) list; /* by id */
    /* For each heap, the sample within the periods at which it held most; else all zeros. */
    struct heap_budget budgets[MEMORY_HEAPS_MAX];
};

/* Returns false when memory runs out. Call allocations_finish() either way. */
bool allocations_read(struct allocations *allocations, const struct capture_file *file,
                      const struct memory_periods *periods);
void allocations_finish(struct allocations *allocations);

/* Returns NULL if the capture lacks it. */
const struct allocation *allocations_find(const struct allocations *allocations, uint64_t id);

/* The part of a resource that lies in one allocation. */
struct placement {
    const struct allocation *allocation;
    uint64_t begin, end;       /* offsets */
    struct memory_period time; /* from the binding until either of the two is destroyed */
};

/* Returns how many there are. A binding to an allocation that the capture lacks gives none. */
size_t allocations_place(const struct allocations *allocations,
                         const struct memory_object *resource,
                         struct placement placements[MEMORY_PLANES_MAX]);

/* What the driver needs for all of a resource's planes. */
static inline uint64_t memory_bound_bytes(const struct memory_object *resource)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < resource->binding_count; i++)
        bytes += resource->bindings[i].size;
    return bytes;
}
