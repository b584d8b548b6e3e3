/*
 * Finds the groups of allocations and resources that keep growing.
 *
 * A group has one name, apart from its numbers, or no name and one description. The frames are cut
 * into ten parts, and a group keeps growing if the least that it holds rises in each of the last
 * five. A start-up, a single load and a ring of buffers all fail that test.
 */
#pragma once

#include "cli/analysis/memory/range_set.h"
#include "cli/support/text.h"
#include "common/util/arena.h"
#include "common/util/hash_index.h"

#define GROWTH_FRAMES_MIN 20
#define GROWTH_GROUPS_SHOWN 3

struct grown_group {
    enum capture_object_type type;
    const char *name;        /* with `#` for its numbers, or NULL */
    const char *description; /* of a group without a name; empty for the whole type */
    uint64_t bytes;          /* gained between the two frames; aliases count once */
    int64_t count;           /* the same for its objects */
};

struct memory_growth {
    uint64_t first_frame, last_frame;         /* the figures are those at their ends */
    uint64_t first_allocated, last_allocated; /* in all heaps */
    size_t group_count;                       /* 0 if nothing keeps growing */
    /* Those that gained most. Allocations are named only if no resources explain them. */
    struct grown_group groups[GROWTH_GROUPS_SHOWN];
};

/* Set `periods`, and zero the rest. */
struct growth_search {
    const struct memory_periods *periods;
    ARRAY(struct growth_group *) groups;
    struct hash_index index;
    struct arena arena;
    struct text key;
};

void growth_search_finish(struct growth_search *search);

/* The functions return false when memory runs out. */

/* An allocation is passed with one placement, which covers all of it. */
bool growth_search_add(struct growth_search *search, const struct memory_object *object,
                       const struct placement *placements, size_t count);
/* The texts of `growth` are put in `arena`. */
bool growth_search_close(struct growth_search *search, struct memory_growth *growth,
                         struct arena *arena);
