#include "cli/analysis/memory/range_set.h"

#include <stdlib.h>

#define UNMERGED_MIN 1024

void range_set_finish(struct range_set *set)
{
    array_finish(&set->ranges);
}

static int compare_ranges(const void *one, const void *other)
{
    const struct byte_range *a = one, *b = other;
    if (a->allocation != b->allocation)
        return a->allocation > b->allocation ? 1 : -1;
    return (a->begin > b->begin) - (a->begin < b->begin);
}

static void merge(struct range_set *set)
{
    struct byte_range *ranges = set->ranges.items, *last = ranges;
    if (set->ranges.count == 0)
        return;
    qsort(ranges, set->ranges.count, sizeof(*ranges), compare_ranges);
    for (size_t i = 1; i < set->ranges.count; i++) {
        if (ranges[i].allocation != last->allocation || ranges[i].begin > last->end)
            *++last = ranges[i];
        else if (ranges[i].end > last->end)
            last->end = ranges[i].end;
    }
    set->merged_count = set->ranges.count = (size_t)(last + 1 - ranges);
}

bool range_set_add(struct range_set *set, const struct placement *placement)
{
    if (set->ranges.count > 2 * set->merged_count + UNMERGED_MIN)
        merge(set);
    return array_push(&set->ranges, (struct byte_range){placement->allocation->id, placement->begin,
                                                        placement->end});
}

uint64_t range_set_bytes(struct range_set *set)
{
    merge(set);
    uint64_t bytes = 0;
    for (size_t i = 0; i < set->ranges.count; i++)
        bytes += set->ranges.items[i].end - set->ranges.items[i].begin;
    return bytes;
}
