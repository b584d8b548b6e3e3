/*
 * The program's allocations, buffers and images, and the device's heaps, as a capture stores them.
 *
 * Times are on CLOCK_MONOTONIC. Formats, usage and the flags of heaps and memory types have
 * Vulkan's values.
 */
#pragma once

#include <stdbool.h>

#include "common/model/objects.h"

#define MEMORY_HEAPS_MAX 16
#define MEMORY_PLANES_MAX 4

enum memory_flag {
    MEMORY_FLAG_IMPORTED = 1 << 0, /* an allocation that someone else made */
    MEMORY_FLAG_SPARSE = 1 << 1,   /* a sparse resource, or an allocation that has backed one */
};

/* The range of an allocation that a resource, or one of its planes, occupies. */
struct memory_binding {
    uint64_t memory; /* the allocation's id */
    uint64_t offset, size;
};

/* An allocation, a buffer or an image. */
struct memory_object {
    uint64_t id;
    enum capture_object_type type;
    uint32_t flags;                    /* enum memory_flag */
    uint64_t created_ns, destroyed_ns; /* the latter is 0 while it lives */
    char *name;                        /* the latest that the program gave, or NULL */
    uint64_t size;                     /* that the program asked for; an image has none */
    uint32_t heap, properties;         /* of an allocation's memory type */
    uint64_t usage;
    uint32_t format, extent[3], levels, layers, samples;
    uint32_t binding_count;
    uint64_t bound_ns; /* of the last binding */
    struct memory_binding bindings[MEMORY_PLANES_MAX];
};

/* What a capture lacks. */
struct memory_losses {
    uint64_t forgotten;    /* objects that ended before the first submit, past the layer's limit */
    uint64_t forgotten_ns; /* when the last of them ended */
    uint64_t stopped_ns;   /* when the layer ran out of room and stopped following, or 0 */
};

struct memory_heaps {
    uint32_t count;
    struct {
        uint64_t size;
        uint32_t flags;
    } heaps[MEMORY_HEAPS_MAX];
    struct memory_losses losses;
};

/* What VK_EXT_memory_budget said of a heap, and what the program had allocated from it then. */
struct heap_budget {
    uint64_t budget, usage, allocated;
};

struct budget_sample {
    uint64_t time_ns;
    uint32_t count;
    struct heap_budget heaps[MEMORY_HEAPS_MAX];
};

static inline bool capture_object_is_of_memory(enum capture_object_type type)
{
    return type == CAPTURE_OBJECT_MEMORY || type == CAPTURE_OBJECT_BUFFER ||
           type == CAPTURE_OBJECT_IMAGE;
}
