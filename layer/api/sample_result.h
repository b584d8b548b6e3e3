/*
 * What was measured in one execution of one sample range. The worker sums it from the submit's
 * events. It holds raw sums only, so that results can be merged before formulas are evaluated.
 */
#pragma once

#include "common/model/span.h"
#include "layer/api/result_set.h"

/* Its size depends on the counters of its pass; see sample_result_size(). */
struct sample_result {
    /* Its place in submission order: the submit's serial, and the index of its begin event. */
    uint64_t serial, position;
    uint32_t id;    /* the sample's id, or the tag's key, which it holds */
    uint32_t depth; /* the number of enclosing tags */
    bool is_frame;  /* see sample_range_is_frame() */
    /* It is inside another occurrence of the same tag, or a frame range inside another one. A sum
     * must skip it, or its work would count twice. */
    bool is_nested_repeat;
    bool was_left_open; /* a tag that the program did not end */
    bool has_facts;
    struct formula_facts facts; /* the size of the render passes that it overlaps */
    struct span time;
    uint64_t sum[]; /* a struct segment_sum */
};

size_t sample_result_size(const struct pending_result *pending);
/* `execution->results` must not be NULL. */
struct sample_result *sample_result_at(const struct binding_execution *execution, uint32_t index);
/* Marks all of an execution's values as absent, with these scope flags as the reason. */
void sample_result_invalidate_all(struct binding_execution *execution, uint32_t flags);

/* Adds a render pass's area and pixels to a total, which is unset while `*has_total` is false. */
static inline void sample_result_merge_facts(struct formula_facts *total, bool *has_total,
                                             const struct formula_facts *part)
{
    if (*has_total)
        formula_facts_merge(total, part);
    else
        *total = *part;
    *has_total = true;
}
