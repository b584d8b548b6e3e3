/*
 * What a report says of device memory: the peaks, the largest resources, and what keeps growing.
 *
 * Only allocations count towards a peak. Resources occupy ranges of them, and a byte that several
 * resources share is occupied once. Imported memory belongs to whoever allocated it, and has a peak
 * of its own.
 */
#pragma once

#include "cli/analysis/memory/growth.h"

#define MEMORY_LARGEST_MAX 10
#define MEMORY_HISTORY_SLOTS 256

struct memory_peak {
    uint64_t bytes, allocations;
    struct memory_period time; /* from when it was first reached until the next free */
    uint64_t occupied_bytes;   /* by resources, at any moment of that time */
    uint64_t sparse_bytes;     /* of its allocations, those that back sparse resources */
};

enum memory_total {
    MEMORY_TOTAL_ALL = MEMORY_HEAPS_MAX, /* a lower value is the index of a heap */
    MEMORY_TOTAL_IMPORTED,
    MEMORY_TOTAL_COUNT,
};

/* The most that was allocated in each of some equal stretches of time. */
struct memory_history {
    uint64_t from_ns, slot_ns;
    bool is_known[MEMORY_HISTORY_SLOTS]; /* memory was followed in some of that time */
    uint64_t bytes[MEMORY_HISTORY_SLOTS][MEMORY_TOTAL_COUNT];
    struct memory_checkpoint frame_ends[MEMORY_CHECKPOINTS_MAX];
    size_t frame_end_count;
};

struct large_resource {
    struct memory_object object; /* the first of them */
    uint64_t bytes;
    uint64_t count; /* of resources that differ in nothing that a report shows */
    uint32_t heap;
    bool is_imported;
};

struct memory_usage {
    uint64_t start_ns; /* of the run */
    bool has_figures;  /* false if memory was followed in none of the frames */
    bool is_software;  /* the device is a CPU */
    struct memory_heaps heaps;
    struct heap_budget budgets[MEMORY_HEAPS_MAX]; /* see struct allocations */
    struct memory_peak peaks[MEMORY_TOTAL_COUNT];
    struct memory_history history;
    size_t largest_count;
    struct large_resource largest[MEMORY_LARGEST_MAX]; /* the largest first */
    struct memory_growth growth;
    struct arena arena;
};

/*
 * Sets `usage` to NULL if the capture does not follow memory. It takes what the capture lacks out
 * of `periods`. Returns false when memory runs out.
 */
bool memory_usage_read(struct memory_usage **usage, const struct capture_file *file,
                       struct memory_periods *periods);
/* Accepts NULL. */
void memory_usage_destroy(struct memory_usage *usage);

/* Appends a sentence for each kind of loss, or nothing. */
void memory_losses_explain(struct text *text, const struct memory_losses *losses,
                           uint64_t start_ns);
