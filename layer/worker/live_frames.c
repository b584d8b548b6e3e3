#include "layer/worker/live_frames.h"

#include "common/counters/values.h"
#include "layer/device/device.h"
#include "layer/record/api_callbacks.h"
#include "layer/submit/queue.h"

/* Gives up the frames before `id` for good. */
static void drop_before(struct live_frames *live, struct frame_id id)
{
    live->first_wanted = id;
    for (uint32_t i = live->open_count; i-- > 0;) {
        if (frame_id_is_before(live->open[i]->id, id)) {
            frame_tree_destroy(live->open[i]);
            live->open[i] = live->open[--live->open_count];
        }
    }
}

static struct frame_tree *find_tree(void *context, struct frame_id id)
{
    struct live_frames *live = context;
    if (frame_id_is_before(id, live->first_wanted))
        return NULL;
    struct frame_id oldest = id;
    for (uint32_t i = 0; i < live->open_count; i++) {
        struct frame_id other = live->open[i]->id;
        if (other.number == id.number && other.numbering == id.numbering)
            return live->open[i];
        oldest = frame_id_is_before(other, oldest) ? other : oldest;
    }
    if (live->open_count == LIVE_FRAMES_MAX)
        drop_before(live, frame_id_after(oldest));
    if (live->open_count == LIVE_FRAMES_MAX)
        return NULL;
    struct frame_tree *tree = frame_tree_create(id, &live->layout, live->queue_count);
    if (tree)
        live->open[live->open_count++] = tree;
    live->failures += !tree;
    return tree;
}

void live_frames_init(struct live_frames *live, struct device *device, uint32_t queue_count)
{
    *live = (struct live_frames){
        .device = device,
        .queue_count = queue_count,
        .labels = memory_alloc_or_reserve(queue_count, sizeof(*live->labels)),
        .walker = {.frames = &device->frames, .find_tree = find_tree, .context = live},
    };
}

void live_frames_finish(struct live_frames *live)
{
    drop_before(live, (struct frame_id){UINT32_MAX, 0});
    frame_tree_destroy(live->finished);
    for (uint32_t i = 0; live->labels && i < live->queue_count; i++)
        open_labels_finish(&live->labels[i]);
    memory_free(live->labels);
    memory_free((void *)live->layout.hardware);
    memory_free(live->walker.pending);
    array_finish(&live->walker.open);
}

/* Returns false when memory runs out. */
static bool make_layout(struct live_frames *live)
{
    const struct device *device = live->device;
    uint32_t count = catalog_count(device->catalog);
    struct hardware_slot *hardware = memory_alloc(count, sizeof(*hardware));
    struct sum_layout layout = {.builtins = device->wanted_builtins, .hardware = hardware};
    for (uint32_t index = 0; hardware && index < count; index++) {
        const struct counter *counter = catalog_at(device->catalog, index);
        enum counter_source source = counter->definition.source;
        if ((source == SOURCE_HARDWARE || source == SOURCE_SHADER) &&
            plan_collects(device->plan, index))
            hardware[layout.hardware_count++] = hardware_slot_of(counter);
    }
    live->walker.pending = hardware ? memory_alloc(1, segment_sum_size(&layout)) : NULL;
    if (live->walker.pending)
        live->layout = layout;
    else
        memory_free(hardware);
    return live->walker.pending != NULL;
}

static void end_frame(const struct live_frames *live, struct frame_tree *tree,
                      struct frame_so_far frame, uint64_t to_ns)
{
    const struct frame_range *window = &live->device->settings->frames;
    tree->all_records = frame.records;
    tree->is_lost |=
        frame.lacks_work || tree->id.number < window->first || tree->id.number > window->last;
    uint64_t from_ns = frame.from_ns ? frame.from_ns : live->device->created_ns;
    span_resume(&tree->cpu_time, (struct moment){from_ns, 0});
    span_pause(&tree->cpu_time, (struct moment){to_ns, 0});
    if (from_ns == to_ns)
        span_invalidate(&tree->cpu_time, SCOPE_UNSUPPORTED); /* one call ended two frames */
}

/* Takes a tree that has all its records out of the open ones. */
static void finish_frame(struct live_frames *live, struct frame_tree *tree)
{
    uint32_t index = 0;
    while (live->open[index] != tree)
        index++;
    live->open[index] = live->open[--live->open_count];
    frame_tree_close(tree);
    if (tree->is_lost) {
        frame_tree_destroy(tree);
        return;
    }
    frame_tree_destroy(live->finished);
    live->finished = tree;
    drop_before(live, frame_id_after(tree->id));
}

static void add_record(struct live_frames *live, const struct open_labels *labels,
                       const struct execution *execution, const struct frame_place *place)
{
    const struct record *record = &execution->record;
    /* A tree that cannot be made during the walk must not be made after it, and look whole. */
    uint64_t failures = live->failures;
    bool is_whole = frame_walk(&live->walker, record, place, labels) && !labels->is_incomplete &&
                    !execution->layer_recording->incomplete && live->failures == failures;
    struct frame_so_far frame = place->first;
    while (frame.id.number <= place->last) {
        struct frame_tree *tree = find_tree(live, frame.id);
        if (tree) {
            /* Two labels that end together leave no frame between them. */
            bool is_void = record->type == RECORD_SUBMIT && frame.id.number < place->last &&
                           frame.id.number > place->first.id.number &&
                           !tree->queues[record->queue].has_calls;
            tree->is_lost |= !is_whole || is_void;
            if (frame.id.number < place->next)
                end_frame(live, tree, frame, record->cpu_begin_ns);
            if (++tree->records == tree->all_records)
                finish_frame(live, tree);
        }
        frame = (struct frame_so_far){
            .id = frame_id_after(frame.id), .records = 1, .from_ns = record->cpu_begin_ns};
    }
}

void live_frames_add(struct live_frames *live, const struct queue *queue,
                     const struct execution *execution)
{
    const struct frame_place *place = &execution->place;
    live->records += place->is_read;
    if (!live->labels)
        return;
    struct open_labels *labels = &live->labels[queue->index];
    if (place->is_read && (live->walker.pending || make_layout(live))) {
        add_record(live, labels, execution, place);
        if (frames_may_join_first_frame(&live->device->frames, place)) {
            struct frame_place first = {.rule = place->rule,
                                        .first.id.numbering = place->first.id.numbering + 1};
            add_record(live, labels, execution, &first);
        }
    }
    /* Most records leave no label open, and need not be searched. */
    bool has_open = false;
    for (int stack = 0; stack < LABEL_STACK_COUNT; stack++)
        has_open |= queue->label_depths[stack] > 0;
    if (has_open)
        open_labels_follow(labels, &execution->record);
    else
        open_labels_finish(labels);
}

void live_frames_publish(struct live_frames *live)
{
    if (live->finished)
        live->device->api_callbacks->publish_frame(live->device, live->finished);
    live->finished = NULL;
    live->published_records = live->records;
}
