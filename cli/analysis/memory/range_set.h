/* A set of bytes of allocations, in which ranges that overlap count once. */
#pragma once

#include "cli/analysis/memory/allocations.h"

struct byte_range {
    uint64_t allocation, begin, end;
};

/* All zeros is an empty set. */
struct range_set {
    ARRAY(struct byte_range) ranges;
    size_t merged_count; /* after the last merge */
};

void range_set_finish(struct range_set *set);
/* Returns false when memory runs out. */
bool range_set_add(struct range_set *set, const struct placement *placement);
uint64_t range_set_bytes(struct range_set *set);
