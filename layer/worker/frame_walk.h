/*
 * Adds one record's events to the trees of the frames that they belong to. It follows the rules by
 * which the tool reads a capture, so that the two agree: a scope runs only while its queue executes
 * a command buffer, and a frame that ends within a record keeps what follows until new work begins.
 *
 * Only labels stay open from one record to the next, so a walk starts from those and leaves nothing
 * behind but the trees. Only the worker uses it.
 */
#pragma once

#include "layer/device/frames.h"
#include "layer/worker/frame_tree.h"
#include "layer/worker/open_labels.h"

/* Returns the tree of a frame, or NULL if it is not wanted. The previous one may be gone then. */
typedef struct frame_tree *frame_tree_finder(void *context, struct frame_id id);

/* What all walks on a device share. */
struct frame_walker {
    const struct frames *frames;
    frame_tree_finder *find_tree;
    void *context;
    struct segment_sum *pending; /* an empty sum of the trees' layout */
    ARRAY(struct walked_scope) open;
};

/*
 * `labels` were open on the queue before the record. Returns false if the trees have not got all of
 * it: memory ran out, or its events lack the end of a frame.
 */
bool frame_walk(struct frame_walker *walker, const struct record *record,
                const struct frame_place *place, const struct open_labels *labels);
