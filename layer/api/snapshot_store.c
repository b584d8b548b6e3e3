#include "layer/api/snapshot_store.h"

void snapshot_unref(void *held)
{
    struct snapshot *snapshot = held;
    if (snapshot && --snapshot->references == 0) {
        frame_tree_destroy(snapshot->tree);
        memory_free(snapshot);
    }
}

void snapshot_store_init(struct snapshot_store *store)
{
    *store = (struct snapshot_store){.lock = OS_MUTEX_INITIALIZER, .taken = MAP_INITIALIZER};
}

void snapshot_store_finish(struct snapshot_store *store)
{
    map_finish(&store->taken, snapshot_unref);
    snapshot_unref(store->latest);
}

void snapshot_store_put(struct snapshot_store *store, struct snapshot *snapshot)
{
    os_mutex_lock(&store->lock);
    struct snapshot *earlier = store->latest;
    store->latest = snapshot;
    os_mutex_unlock(&store->lock);
    snapshot_unref(earlier);
}

struct snapshot *snapshot_store_hold(struct snapshot_store *store)
{
    os_mutex_lock(&store->lock);
    struct snapshot *snapshot = store->latest;
    if (snapshot)
        snapshot->references++;
    os_mutex_unlock(&store->lock);
    return snapshot;
}

struct frame_id snapshot_store_next_frame(struct snapshot_store *store)
{
    os_mutex_lock(&store->lock);
    struct frame_id next =
        store->latest ? frame_id_after(store->latest->tree->id) : (struct frame_id){0};
    os_mutex_unlock(&store->lock);
    return next;
}
