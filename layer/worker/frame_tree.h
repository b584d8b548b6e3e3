/*
 * The labels and passes of one frame, with their sums. Siblings of one name share a row, as in the
 * tool's merged paths. The worker fills a tree, and nothing changes it once it has been handed on.
 */
#pragma once

#include "common/counters/formula.h"
#include "common/model/span.h"
#include "common/model/sum.h"
#include "common/util/arena.h"
#include "common/util/hash_index.h"
#include "layer/device/frame_progress.h"

/* Bounds the memory of a frame that never ends. A frame that needs more is lost. */
#define FRAME_ROWS_MAX 16384

/* What tells a row from its siblings. */
struct row_key {
    uint8_t kind; /* enum scope_kind */
    const char *name;
    uint64_t pipeline; /* of a batch: the id of the object, since pipelines may share a name */
};

/* The place of an edge in the order of the program's calls. */
struct row_order {
    uint64_t sequence, edge;
};

struct frame_row {
    struct row_key key;
    uint32_t index, parent; /* a parent has a lower index than its children */
    uint32_t calls;
    struct row_order order; /* of its first call */
    struct span time;       /* the sum over its calls */
    bool has_facts;
    struct formula_facts facts;
    struct segment_sum *sum;
};

/* What the records of one queue so far mean for its next one in this frame. */
struct queue_in_frame {
    bool has_calls;      /* so the labels that are open have been counted */
    uint32_t timed_open; /* how many of those have run, */
    uint64_t end_ns;     /* and until when. The next command buffer may begin before that */
};

struct frame_tree {
    struct frame_id id;
    const struct sum_layout *layout;
    ARRAY(struct frame_row *) rows; /* the first is the frame itself */
    struct span cpu_time;

    uint64_t records, all_records; /* `all_records` is 0 until the frame has ended */
    bool is_lost;                  /* some part of it is missing */
    struct span_union busy;        /* the times in which some queue worked on it */
    struct hash_index index;
    struct arena arena;
    struct queue_in_frame queues[];
};

/* NULL when memory runs out. `layout` must outlive the tree. */
struct frame_tree *frame_tree_create(struct frame_id id, const struct sum_layout *layout,
                                     uint32_t queue_count);
/* Accepts NULL. */
void frame_tree_destroy(struct frame_tree *tree);

/* Finds or adds a row. If there is no room, the tree is lost and this returns NULL. */
struct frame_row *frame_tree_row(struct frame_tree *tree, const struct frame_row *parent,
                                 struct row_key key, struct row_order order);
/* Call it after the last record. It gives the frame its time. */
void frame_tree_close(struct frame_tree *tree);

static inline int row_order_compare(struct row_order first, struct row_order second)
{
    if (first.sequence != second.sequence)
        return first.sequence < second.sequence ? -1 : 1;
    return (first.edge > second.edge) - (first.edge < second.edge);
}
