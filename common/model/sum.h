/*
 * The raw counts of a scope, which are the sum of the segments inside it. A sum also remembers
 * which counters some segment did not measure. common/counters/values.h turns it into values.
 *
 * Sums can be merged, so nested scopes cost one addition per segment: add the segment to the
 * innermost scope, and merge that scope's sum into its parent's when it ends.
 */
#pragma once

#include "common/model/builtin.h"
#include "common/model/events.h"

/* The slots of `segment_sum.counts`: first `enum builtin_counter`, then `enum cpu_counter`. */
#define SUM_CPU_SLOT(cpu_counter) (BUILTIN_COUNT + (cpu_counter))
#define SUM_SLOT_COUNT SUM_CPU_SLOT(CPU_COUNTER_COUNT)
#define SUM_SLOT_BIT(slot) (UINT32_C(1) << (slot))
#define SUM_ALL_SLOTS (SUM_SLOT_BIT(SUM_SLOT_COUNT) - 1)
#define SUM_CPU_SLOTS (SUM_ALL_SLOTS & ~BUILTIN_ALL)
_Static_assert(SUM_SLOT_COUNT < 32, "a mask of slots has 32 bits");

struct hardware_slot {
    uint32_t counter; /* its index in the catalog */
    bool is_float;    /* its 64 bits hold a double, not an integer */
};

/* What a sum holds. Sums that are merged with each other must have the same layout. */
struct sum_layout {
    uint32_t builtins; /* BUILTIN_BIT()s of the counters whose absence needs a reason */
    uint32_t hardware_count;
    const struct hardware_slot *hardware; /* in ascending order of `counter` */
};

struct hardware_sum {
    uint64_t bits;
    uint64_t segments; /* how many segments measured the counter */
};

/* Its size is segment_sum_size(). All zeros is an empty sum. */
struct segment_sum {
    uint64_t counts[SUM_SLOT_COUNT];
    uint64_t segments;
    uint64_t shader_balance; /* not 0 if it shares shader counts with segments outside it */
    uint32_t missing;        /* SUM_SLOT_BIT()s of the counts that some segment did not measure */
    uint32_t flags;          /* the segments' remarks, and the reasons for what is missing */
    struct hardware_sum hardware[]; /* one for each hardware slot of the layout */
};

/* The slot of the hardware counter with this catalog index, or `hardware_count` if it has none. */
uint32_t sum_layout_find(const struct sum_layout *layout, uint32_t counter);

size_t segment_sum_size(const struct sum_layout *layout);
/* Adds an event of type EVENT_SEGMENT. */
void segment_sum_add(struct segment_sum *sum, const struct sum_layout *layout,
                     const struct event *event);
void segment_sum_merge(struct segment_sum *sum, const struct sum_layout *layout,
                       const struct segment_sum *part);
/* Adds work of which nothing was measured. Every count becomes missing, for the reasons `flags`. */
void segment_sum_add_unknown(struct segment_sum *sum, uint32_t flags);

/* Whether anything ran in a segment. */
static inline bool segment_has_work(const struct event_segment *segment)
{
    if (segment->cpu_counts[CPU_DRAWS] || segment->cpu_counts[CPU_DISPATCHES] || segment->missing ||
        segment->missing_cpu_counters)
        return true;
    const uint64_t *value = segment->values;
    for (uint32_t left = segment->measured; left; left &= left - 1) {
        if (*value++)
            return true;
    }
    return false;
}

/* The number of draws and dispatches that are known, even if others may be missing. */
static inline uint64_t segment_sum_work(const struct segment_sum *sum)
{
    return sum->counts[SUM_CPU_SLOT(CPU_DRAWS)] + sum->counts[SUM_CPU_SLOT(CPU_DISPATCHES)];
}
