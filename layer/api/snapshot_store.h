/*
 * The latest finished frame of a device, and those that the program holds. A snapshot is immutable
 * and reference-counted, so readers share nothing but the pointer to the latest one. Each take gets
 * an id of its own, so a second release cannot free another's snapshot. Any thread may call.
 */
#pragma once

#include "common/util/map.h"
#include "include/vktally/vktally.h"
#include "layer/worker/frame_tree.h"

struct snapshot {
    atomic_uint references;
    struct frame_tree *tree;
    uint32_t row_count;
    const struct frame_row **sources; /* for each of `rows` */
    vktally_row rows[];
};

struct snapshot_store {
    os_mutex lock; /* held only to swap or read `latest` */
    struct snapshot *latest;
    struct map taken; /* by id; each holds a reference */
    _Atomic uint64_t last_id;
};

void snapshot_store_init(struct snapshot_store *store);
void snapshot_store_finish(struct snapshot_store *store);

/* Takes over the caller's reference. */
void snapshot_store_put(struct snapshot_store *store, struct snapshot *snapshot);
/* Returns a reference to the latest snapshot, or NULL. */
struct snapshot *snapshot_store_hold(struct snapshot_store *store);
/* The frame after the latest snapshot's; without one, the very first. It never goes back. */
struct frame_id snapshot_store_next_frame(struct snapshot_store *store);
/* Gives up a reference to a struct snapshot. Accepts NULL. */
void snapshot_unref(void *held);
