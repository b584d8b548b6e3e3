/* Stretches of time that may overlap, of which a caller takes the covered time frame by frame. */
#pragma once

#include "common/model/span.h"

/* Start with all zeros. */
struct interval_set {
    ARRAY(struct interval) list;
};

/* Returns false when memory runs out. */
bool interval_set_add(struct interval_set *set, struct interval interval);
/* Returns how much of `frame` is covered, and forgets all that lies before its end. */
uint64_t interval_set_take(struct interval_set *set, struct interval frame);
void interval_set_finish(struct interval_set *set);

static inline uint64_t interval_overlap(struct interval a, struct interval b)
{
    uint64_t begin_ns = a.begin_ns > b.begin_ns ? a.begin_ns : b.begin_ns;
    uint64_t end_ns = a.end_ns < b.end_ns ? a.end_ns : b.end_ns;
    return end_ns > begin_ns ? end_ns - begin_ns : 0;
}
