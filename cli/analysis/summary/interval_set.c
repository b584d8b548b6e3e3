#include "cli/analysis/summary/interval_set.h"

#include <stdlib.h>

#define KEPT_MAX 4096

bool interval_set_add(struct interval_set *set, struct interval interval)
{
    return array_push(&set->list, interval);
}

uint64_t interval_set_take(struct interval_set *set, struct interval frame)
{
    struct interval *items = set->list.items;
    size_t count = set->list.count, kept = 0;
    if (count > 1)
        qsort(items, count, sizeof(*items), interval_compare_begins);
    uint64_t covered_ns = 0;
    for (size_t i = 0; i < count;) {
        struct interval joined = items[i++];
        for (; i < count && items[i].begin_ns <= joined.end_ns; i++)
            joined.end_ns = items[i].end_ns > joined.end_ns ? items[i].end_ns : joined.end_ns;
        covered_ns += interval_overlap(joined, frame);
        if (joined.end_ns > frame.end_ns)
            items[kept++] = joined;
    }
    /* A GPU clock that is far ahead would otherwise make the list as long as the run. */
    if (kept > KEPT_MAX) {
        items[KEPT_MAX - 1].end_ns = items[kept - 1].end_ns;
        kept = KEPT_MAX;
    }
    set->list.count = kept;
    return covered_ns;
}

void interval_set_finish(struct interval_set *set)
{
    array_finish(&set->list);
}
