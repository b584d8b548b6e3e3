#include "layer/api/snapshot.h"

#include <stdlib.h>

#include "layer/api/snapshot_value.h"
#include "layer/api/wait.h"
#include "layer/worker/worker.h"

static vktally_row_kind kind_of(const struct frame_row *row)
{
    switch (row->key.kind) {
    case SCOPE_FRAME:
        return VKTALLY_ROW_FRAME;
    case SCOPE_LABEL:
        return VKTALLY_ROW_LABEL;
    case SCOPE_RENDER_PASS:
        return VKTALLY_ROW_RENDER_PASS;
    case SCOPE_SUBPASS:
        return VKTALLY_ROW_SUBPASS;
    default:
        return VKTALLY_ROW_BATCH;
    }
}

/* As in a report, a batch stands for each of its dispatches. */
static uint32_t calls_of(const struct frame_row *row)
{
    uint64_t commands = row->key.kind == SCOPE_BATCH ? segment_sum_work(row->sum) : 0;
    return commands > 0 ? (uint32_t)commands : row->calls;
}

/* One of a tree's rows, on its way to its place in a snapshot. */
struct row_place {
    uint32_t size; /* of its subtree */
    uint32_t position, next_child;
};

static int compare_rows(const void *left, const void *right)
{
    const struct frame_row *const *a = left, *const *b = right;
    return row_order_compare((*a)->order, (*b)->order);
}

/* Lists each row before its children, and siblings in the order of their first calls. */
static void list_rows(struct snapshot *snapshot, const struct api_device *api,
                      struct row_place *places)
{
    struct frame_row **rows = snapshot->tree->rows.items;
    for (uint32_t i = snapshot->row_count; i-- > 1;)
        places[rows[i]->parent].size += ++places[i].size;
    /* A parent's first call comes before those of its children. */
    qsort(rows, snapshot->row_count, sizeof(struct frame_row *), compare_rows);
    const struct counter *time = catalog_at(api->catalog, COUNTER_GPU_TIME_NS);
    for (uint32_t i = 0; i < snapshot->row_count; i++) {
        const struct frame_row *row = rows[i];
        struct row_place *place = &places[row->index], *parent = &places[row->parent];
        place->position = parent->next_child;
        parent->next_child += place->size;
        place->next_child = place->position + 1;
        snapshot->sources[place->position] = row;
        snapshot->rows[place->position] = (vktally_row){
            .name = row->key.name,
            .kind = kind_of(row),
            .depth = i > 0 ? snapshot->rows[parent->position].depth + 1 : 0,
            .parent = i > 0 ? parent->position : VKTALLY_NO_ROW,
            .calls = calls_of(row),
            .gpu_time = snapshot_value(api, snapshot->tree, row, time),
        };
    }
}

void api_snapshot_publish(struct device *device, struct frame_tree *tree)
{
    size_t count = tree->rows.count;
    struct snapshot *snapshot = memory_alloc(
        1, sizeof(*snapshot) + count * (sizeof(vktally_row) + sizeof(struct frame_row *)));
    struct row_place *places = snapshot ? memory_alloc(count, sizeof(*places)) : NULL;
    if (!places) {
        memory_free(snapshot);
        frame_tree_destroy(tree);
        return;
    }
    snapshot->references = 1;
    snapshot->tree = tree;
    snapshot->row_count = (uint32_t)count;
    snapshot->sources = (const struct frame_row **)&snapshot->rows[count];
    list_rows(snapshot, device->api, places);
    memory_free(places);
    snapshot_store_put(&device->api->snapshots, snapshot);
}

/* Checks the arguments of a call that takes a snapshot, and has the layer make them from now on. */
static vktally_status begin_reading(struct api_device *api, const vktally_snapshot *snapshot)
{
    if (!api)
        return VKTALLY_ERROR_INVALID_HANDLE;
    if (!snapshot)
        return api_fail_null(api, "`snapshot`");
    frames_add_reader(&api->device->frames);
    return VKTALLY_OK;
}

static vktally_status take_latest(struct api_device *api, vktally_snapshot *taken)
{
    struct snapshot_store *store = &api->snapshots;
    struct snapshot *snapshot = snapshot_store_hold(store);
    if (!snapshot)
        return VKTALLY_NOT_READY;
    uint64_t id = ++store->last_id;
    if (!map_insert(&store->taken, id, snapshot)) {
        snapshot_unref(snapshot);
        return api_fail_memory(api);
    }
    *taken = (vktally_snapshot){.id = id,
                                .device_ = api->handle.id,
                                .frame = snapshot->tree->id.number,
                                .row_count = snapshot->row_count,
                                .rows = snapshot->rows};
    return VKTALLY_OK;
}

vktally_status api_snapshot_latest(uint64_t device, vktally_snapshot *snapshot)
{
    struct api_device *api = handle_find(device, HANDLE_DEVICE);
    vktally_status status = begin_reading(api, snapshot);
    return status == VKTALLY_OK ? take_latest(api, snapshot) : status;
}

struct snapshot_wait {
    struct api_device *api;
    uint64_t number;
    struct frame_id id; /* what VKTALLY_LAST_FRAME or VKTALLY_NEXT_FRAME stood for at the call */
};

static vktally_status check_frame(void *context)
{
    const struct snapshot_wait *wait = context;
    struct device *device = wait->api->device;
    /* In this order, equal counts mean that the worker has dealt with every call so far. */
    uint64_t published = device->worker->live.published_records;
    struct frame_progress progress = frames_progress(&device->frames);
    bool is_busy = published != progress.run.records;
    if (is_busy)
        worker_start(device->worker); /* frames may have ended before the first submit */
    struct frame_id id = wait->number < VKTALLY_NEXT_FRAME
                             ? (struct frame_id){progress.frame.id.numbering, wait->number}
                             : wait->id;
    if (frame_id_is_before(id, snapshot_store_next_frame(&wait->api->snapshots)))
        return VKTALLY_OK;
    bool has_ended =
        wait->number != VKTALLY_NEXT_FRAME && frame_id_is_before(id, progress.frame.id);
    return has_ended && !is_busy ? VKTALLY_NOT_MEASURED : VKTALLY_NOT_READY;
}

vktally_status api_snapshot_wait(uint64_t device, uint64_t number, uint64_t timeout_ns,
                                 vktally_snapshot *snapshot)
{
    struct api_device *api = handle_find(device, HANDLE_DEVICE);
    vktally_status status = begin_reading(api, snapshot);
    if (status != VKTALLY_OK)
        return status;
    struct snapshot_wait wait = {api, number, snapshot_store_next_frame(&api->snapshots)};
    if (number == VKTALLY_LAST_FRAME) {
        wait.id = frames_progress(&api->device->frames).frame.id;
        if (wait.id.number == 0)
            return VKTALLY_NOT_READY;
        wait.id.number--;
    }
    status = api_wait(api, timeout_ns, check_frame, &wait);
    return status == VKTALLY_OK ? take_latest(api, snapshot) : status;
}

static vktally_status fail_released(const struct api_device *api)
{
    return api_fail(api, VKTALLY_ERROR_INVALID_HANDLE, "do not use a snapshot after releasing it");
}

const struct snapshot *snapshot_find(uint64_t device, uint64_t id, const struct api_device **api)
{
    struct api_device *found = handle_find(device, HANDLE_DEVICE);
    const struct snapshot *snapshot = found ? map_find(&found->snapshots.taken, id) : NULL;
    if (found && !snapshot)
        fail_released(found);
    *api = found;
    return snapshot;
}

vktally_status api_snapshot_release(uint64_t device, uint64_t id)
{
    struct api_device *api = handle_find(device, HANDLE_DEVICE);
    if (!api)
        return VKTALLY_ERROR_INVALID_HANDLE;
    struct snapshot *snapshot = map_remove(&api->snapshots.taken, id);
    if (!snapshot)
        return fail_released(api);
    snapshot_unref(snapshot);
    return VKTALLY_OK;
}
