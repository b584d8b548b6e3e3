#include "common/model/span.h"

#include <stdlib.h>
#include <string.h>

/*
 * Bounds the memory for one frame. When the list is full, its earlier half is folded into the
 * total. An interval that arrives later but begins before those makes the total absent, so a queue
 * may lag behind the others by half this many command buffers.
 */
#define INTERVALS_MAX (1 << 19)

int interval_compare_begins(const void *left, const void *right)
{
    const struct interval *a = left, *b = right;
    return (a->begin_ns > b->begin_ns) - (a->begin_ns < b->begin_ns);
}

/* Moves the `count` earliest intervals from the list into the total. */
static void fold_earliest(struct span_union *all, size_t count)
{
    struct interval *intervals = all->intervals.items;
    if (count == 0)
        return;
    if (all->unsorted)
        qsort(intervals, all->intervals.count, sizeof(*intervals), interval_compare_begins);
    all->unsorted = false;
    if (intervals[0].begin_ns < all->total.since_ns)
        span_invalidate(&all->total, SCOPE_INCOMPLETE);
    for (size_t i = 0; i < count; i++) {
        span_resume(&all->total, (struct moment){intervals[i].begin_ns, 0});
        span_pause(&all->total, (struct moment){intervals[i].end_ns, 0});
    }
    all->intervals.count -= count;
    memmove(intervals, intervals + count, all->intervals.count * sizeof(*intervals));
}

bool span_union_add(struct span_union *all, const struct span *part)
{
    if (part->absent) {
        span_invalidate(&all->total, part->flags);
        return true;
    }
    if (all->intervals.count == INTERVALS_MAX)
        fold_earliest(all, INTERVALS_MAX / 2);
    size_t count = all->intervals.count;
    all->unsorted |= count > 0 && part->start_ns < all->intervals.items[count - 1].begin_ns;
    return array_push(&all->intervals, (struct interval){part->start_ns, part->end_ns});
}

struct span span_union_take(struct span_union *all)
{
    fold_earliest(all, all->intervals.count);
    struct span total = all->total;
    all->total = (struct span){0};
    return total;
}

void span_union_finish(struct span_union *all)
{
    array_finish(&all->intervals);
}
