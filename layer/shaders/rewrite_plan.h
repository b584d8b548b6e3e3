/*
 * The whole of a counting plan.
 *
 * The buffer holds copies of the values, so that subgroups seldom wait for one address. A copy has
 * a value for each counted region, and then one for the issued lanes.
 *
 * A region in a loop counts in a private variable, which is added to the buffer when the invocation
 * ends. Any other adds to the buffer at once: that needs no register, costs nothing where the
 * region does not run, and keeps the code at each exit short. A private count has 32 bits, so one
 * invocation may run a block up to 2^32 - 1 times. All sums have 64 bits.
 */
#pragma once

#include "layer/shaders/rewrite_entry.h"
#include "layer/shaders/rewrite_regions.h"

struct counted_region {
    uint64_t amounts[SHADER_AMOUNT_COUNT]; /* of one execution */
    uint32_t execution;                    /* its index among the execution counts */
    bool is_private;
};

/* Where code is added. Its parts come in this order. */
struct counting_site {
    uint32_t offset; /* of the instruction that follows the code */
    bool begins_invocation;
    uint32_t region; /* the counted region, or FLOW_NONE */
    bool ends_invocation;
};

struct full_plan {
    struct counting_plan plan;
    struct counted_entry entry;
    bool adds_early_tests;
    uint32_t copy_count;  /* a power of two */
    uint32_t copy_stride; /* in values */
    uint32_t region_count, site_count, term_count;
    struct counted_region *regions;
    struct counting_site *sites; /* in the module's order */
    struct region_term *terms;   /* between execution counts */
};

static inline const struct full_plan *full_plan_of(const struct counting_plan *plan)
{
    return (const struct full_plan *)(const void *)plan;
}
