/*
 * A span accumulates the GPU time of a scope, or of a whole frame.
 *
 * A scope runs only while its queue executes it. A scope that covers several command buffers is
 * paused between them, so that time spent waiting for the CPU or for a semaphore is not counted as
 * its work.
 */
#pragma once

#include "common/model/events.h"
#include "common/util/memory.h"

/* The time of a scope's edge. If `ns` is EVENT_TIME_ABSENT, `flags` has the reasons. */
struct moment {
    uint64_t ns;
    uint32_t flags;
};

/* All zeros is a span that has not run. */
struct span {
    uint64_t start_ns, end_ns; /* EVENT_TIME_ABSENT if not known */
    uint64_t since_ns;         /* when it was last resumed */
    uint64_t busy_ns;          /* the total time for which it ran */
    uint32_t flags;            /* the reasons, if the time is absent */
    bool started, running, absent;
};

static inline void span_invalidate(struct span *span, uint32_t flags)
{
    span->absent = true;
    span->flags |= flags;
}

static inline void span_resume(struct span *span, struct moment now)
{
    if (!span->started)
        span->start_ns = now.ns;
    span->started = span->running = true;
    span->since_ns = now.ns;
    if (now.ns == EVENT_TIME_ABSENT)
        span_invalidate(span, now.flags);
}

static inline void span_pause(struct span *span, struct moment now)
{
    span->running = false;
    if (now.ns < span->since_ns || now.ns == EVENT_TIME_ABSENT) {
        span_invalidate(span, now.ns == EVENT_TIME_ABSENT ? now.flags : (uint32_t)SCOPE_REVERSED);
        span->end_ns = EVENT_TIME_ABSENT;
        return;
    }
    /* Command buffers on one queue may overlap; that time counts once. */
    uint64_t from = span->since_ns > span->end_ns ? span->since_ns : span->end_ns;
    if (now.ns >= from) {
        span->busy_ns += now.ns - from;
        span->end_ns = now.ns;
    }
}

struct interval {
    uint64_t begin_ns, end_ns;
};

/* For qsort(). */
int interval_compare_begins(const void *left, const void *right);

/* The time in which at least one of many spans ran, on any queue. All zeros is an empty union. */
struct span_union {
    struct span total; /* the union of the intervals that are no longer in the list */
    ARRAY(struct interval) intervals;
    bool unsorted;
};

/* Adds a span that was resumed and paused once. Returns false when memory runs out. */
bool span_union_add(struct span_union *all, const struct span *part);
/* Returns the union as one span, and empties `all`. */
struct span span_union_take(struct span_union *all);
void span_union_finish(struct span_union *all);
