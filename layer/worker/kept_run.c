#include "layer/worker/kept_run.h"

#include <inttypes.h>
#include <string.h>

#include "common/os/os.h"

#define ORIGINS_PER_SPAN 16
#define MAX_BYTES_DEFAULT (UINT64_C(256) << 20)
/* However short `keep` is, a frame may take this long before an origin is put within it. */
#define LONG_FRAME_NS (10 * NS_PER_SECOND)
/* Once sampling has stopped, records may still come for calls this much after the latest so far. */
#define IN_FLIGHT_NS NS_PER_SECOND

struct kept_queue {
    struct open_labels labels;
    uint64_t next_sequence; /* after the latest record that could change them */
};

bool kept_run_init(struct kept_run *kept, struct frames *frames, uint32_t queue_count)
{
    const struct settings *settings = frames->settings;
    *kept = (struct kept_run){
        .frames = frames,
        .keep_ns = settings_keep_ns(settings),
        .max_bytes = settings->max_size ? settings->max_size : MAX_BYTES_DEFAULT,
        .queue_count = queue_count,
        .queues = memory_alloc(queue_count, sizeof(*kept->queues)),
    };
    kept->objects.live_bytes_max = (size_t)(kept->max_bytes / 2);
    return kept->queues && array_push(&kept->origins, (struct kept_origin){0});
}

static void free_labels(const struct kept_run *kept, struct kept_origin *origin)
{
    for (uint32_t i = 0; origin->labels && i < kept->queue_count; i++)
        open_labels_finish(&origin->labels[i]);
    memory_free(origin->labels);
}

static uint64_t bytes_of(const struct kept_run *kept)
{
    return kept->chunk_bytes + kept->objects.bytes;
}

static void free_chunks_before(struct kept_run *kept, uint64_t ns)
{
    while (kept->oldest && kept->oldest->added_ns < ns) {
        struct kept_chunk *chunk = kept->oldest;
        kept->oldest = chunk->newer;
        kept->chunk_bytes -= sizeof(*chunk) + chunk->size;
        memory_free(chunk);
    }
}

void kept_run_finish(struct kept_run *kept)
{
    free_chunks_before(kept, UINT64_MAX);
    for (size_t i = 0; i < kept->origins.count; i++)
        free_labels(kept, &kept->origins.items[i]);
    array_finish(&kept->origins);
    for (uint32_t i = 0; kept->queues && i < kept->queue_count; i++)
        open_labels_finish(&kept->queues[i].labels);
    memory_free(kept->queues);
    kept_objects_finish(&kept->objects);
    *kept = (struct kept_run){0};
}

/* While a program submits nothing, its other threads must not push out the frames before that. */
static bool has_room_without_record(const struct kept_run *kept)
{
    return kept->record_count == 0 || bytes_of(kept) <= kept->bytes_at_record + kept->max_bytes / 4;
}

static void take_chunk(void *context, enum chunk_type type, const uint8_t *payload, size_t size)
{
    struct kept_run *kept = context;
    /* Each saved capture gets a description of its own, which takes as much room. */
    if (type == CHUNK_DESCRIPTION) {
        kept->chunk_bytes += size;
        return;
    }
    if (type == CHUNK_UNORDERED && !has_room_without_record(kept))
        return;
    struct kept_chunk *chunk = memory_resize(NULL, sizeof(*chunk) + size);
    if (!chunk) {
        kept->lost_ns = os_monotonic_ns();
        log_warn_once("keep: out of memory; the frames that were kept so far are lost");
        return;
    }
    *chunk = (struct kept_chunk){NULL, os_monotonic_ns(), type, (uint32_t)size};
    memcpy(chunk->payload, payload, size);
    *(kept->oldest ? &kept->newest->newer : &kept->oldest) = chunk;
    kept->newest = chunk;
    kept->chunk_bytes += sizeof(*chunk) + size;
    kept->added_bytes += sizeof(*chunk) + size;
    if (type == CHUNK_RECORDS)
        kept->bytes_at_record += sizeof(*chunk) + size;
}

static void take_object(void *context, const struct capture_object *object)
{
    struct kept_run *kept = context;
    size_t before = kept->objects.bytes;
    kept_objects_add(&kept->objects, object, os_monotonic_ns(), has_room_without_record(kept));
    kept->added_bytes += kept->objects.bytes > before ? kept->objects.bytes - before : 0;
}

static void take_cost(void *context, const struct layer_cost *cost)
{
    struct kept_run *kept = context;
    kept->cost = *cost;
}

struct capture_sink kept_run_sink(struct kept_run *kept)
{
    return (struct capture_sink){take_chunk, take_object, take_cost, kept};
}

static struct kept_origin *newest_origin(const struct kept_run *kept)
{
    return &kept->origins.items[kept->origins.count - 1];
}

static bool add_origin(struct kept_run *kept, const struct frame_origin *place, uint64_t from_ns)
{
    const struct kept_origin *newest = newest_origin(kept);
    if (from_ns <= newest->from_ns || place->origin.sequence < newest->place.origin.sequence)
        return false;
    struct open_labels *labels = memory_alloc(kept->queue_count, sizeof(*labels));
    if (!labels ||
        !array_push(&kept->origins, (struct kept_origin){*place, from_ns, labels, kept->cost})) {
        memory_free(labels);
        return false;
    }
    kept->bytes_at_origin = bytes_of(kept);
    return true;
}

void kept_run_add_origin(struct kept_run *kept, const struct frame_origin *place)
{
    add_origin(kept, place, place->origin.last_call_ns);
}

static bool force_origin(struct kept_run *kept)
{
    struct frame_origin place;
    return frames_try_origin(kept->frames, true, &place) &&
           add_origin(kept, &place, os_monotonic_ns());
}

/* The labels that were open on a queue at an origin. */
static const struct open_labels *labels_at(const struct kept_run *kept,
                                           const struct kept_origin *origin, uint32_t queue)
{
    static const struct open_labels none;
    if (!origin->labels)
        return &none;
    return kept->queues[queue].next_sequence > origin->place.origin.sequence
               ? &origin->labels[queue]
               : &kept->queues[queue].labels;
}

static void follow_labels(struct kept_run *kept, const struct record *record)
{
    struct kept_queue *queue = &kept->queues[record->queue];
    for (size_t i = kept->origins.count; i-- > 0;) {
        const struct kept_origin *origin = &kept->origins.items[i];
        if (origin->place.origin.sequence < queue->next_sequence || !origin->labels)
            break;
        if (origin->place.origin.sequence <= record->sequence)
            open_labels_copy(&origin->labels[record->queue], &queue->labels);
    }
    queue->next_sequence = record->sequence + 1;
    open_labels_follow(&queue->labels, record);
}

static void use_objects(struct kept_run *kept, const struct record *record)
{
    uint64_t previous = 0, now_ns = os_monotonic_ns();
    for (size_t i = 0; i < record->event_count; i++) {
        const struct event *event = &record->events[i];
        if (event->type != EVENT_BEGIN || !event->edge.object || event->edge.object == previous)
            continue;
        previous = event->edge.object;
        kept_objects_use(&kept->objects, previous, now_ns);
    }
    for (size_t i = 0; i < record->shader_count; i++)
        kept_objects_use(&kept->objects, record->shaders[i].stage_object, now_ns);
}

static void ask_for_origin_if_due(struct kept_run *kept)
{
    if (kept->latest_ns > newest_origin(kept)->from_ns + kept->keep_ns / ORIGINS_PER_SPAN ||
        bytes_of(kept) > kept->bytes_at_origin + kept->max_bytes / ORIGINS_PER_SPAN)
        frame_watch_want_origin(&kept->frames->watch);
}

void kept_run_follow(struct kept_run *kept, const struct record *record)
{
    kept->record_count++;
    kept->bytes_at_record = bytes_of(kept);
    /* A note may be the layer's own, which says nothing about how far the program has come. */
    bool is_own = record->type == RECORD_NOTE && !record->event_count;
    uint64_t call_ns = is_own ? record->skipped.cpu_ns : record->cpu_begin_ns;
    if (call_ns > kept->latest_ns && (!is_own || record->skipped.ends.count > 0))
        kept->latest_ns = call_ns;
    if (record->event_count > 0 || record->restates_labels) {
        follow_labels(kept, record);
        use_objects(kept, record);
    }
    ask_for_origin_if_due(kept);
}

bool kept_run_is_too_large(const struct kept_run *kept)
{
    bool may_shrink = kept->oldest || kept->objects.bytes > kept->objects.swept_bytes;
    return may_shrink && bytes_of(kept) + 2 * CAPTURE_END_ROOM > kept->max_bytes;
}

bool kept_run_is_whole(const struct kept_run *kept)
{
    return !kept->lost_ns || kept->origins.items[0].from_ns > kept->lost_ns;
}

/* Objects that are alive cannot be dropped, so they must not crowd out the frames. */
static void sweep_objects(struct kept_run *kept)
{
    struct kept_objects *objects = &kept->objects;
    uint64_t until_ns =
        frames_are_sampled_now_or_next(kept->frames) ? UINT64_MAX : kept->latest_ns + IN_FLIGHT_NS;
    kept_objects_sweep(objects, kept->origins.items[0].from_ns, until_ns);
}

static void drop_origins(struct kept_run *kept, size_t count)
{
    struct kept_origin *origins = kept->origins.items;
    uint64_t bytes = bytes_of(kept);
    for (size_t i = 0; i < count; i++)
        free_labels(kept, &origins[i]);
    kept->origins.count -= count;
    memmove(origins, origins + count, kept->origins.count * sizeof(*origins));
    free_chunks_before(kept, origins[0].from_ns);
    sweep_objects(kept);
    uint64_t freed = bytes - bytes_of(kept);
    kept->bytes_at_origin -= freed < kept->bytes_at_origin ? freed : kept->bytes_at_origin;
    kept->bytes_at_record -= freed < kept->bytes_at_record ? freed : kept->bytes_at_record;
}

static void drop_too_old(struct kept_run *kept, uint64_t pinned_ns)
{
    uint64_t horizon_ns = kept->latest_ns > kept->keep_ns ? kept->latest_ns - kept->keep_ns : 0;
    size_t count = 0;
    while (count + 1 < kept->origins.count &&
           kept->origins.items[count + 1].from_ns <= horizon_ns &&
           kept->origins.items[count + 1].from_ns <= pinned_ns)
        count++;
    if (count > 0)
        drop_origins(kept, count);
}

static void warn_of_size(struct kept_run *kept)
{
    uint64_t from_ns = kept->origins.items[0].from_ns;
    uint64_t held_ns = kept->latest_ns > from_ns ? kept->latest_ns - from_ns : 0;
    if (held_ns >= kept->keep_ns || kept->has_warned_of_size)
        return;
    kept->has_warned_of_size = true;
    log_warn("keep: only the latest %" PRIu64 " ms fit in %" PRIu64
             " MiB; a larger max_size holds more",
             held_ns / 1000000, kept->max_bytes >> 20);
}

static void drop_too_large(struct kept_run *kept)
{
    while (kept_run_is_too_large(kept) || !kept_run_is_whole(kept)) {
        bool is_whole = kept_run_is_whole(kept);
        if (kept->origins.count == 1 && !force_origin(kept))
            return;
        drop_origins(kept, 1);
        if (is_whole)
            warn_of_size(kept);
    }
}

void kept_run_shorten(struct kept_run *kept, uint64_t bytes)
{
    while (bytes_of(kept) + 2 * CAPTURE_END_ROOM > bytes && kept->origins.count > 1 &&
           kept->origins.items[1].place.origin.sequence < kept->record_count)
        drop_origins(kept, 1);
}

static bool lacks_frame_end(const struct kept_run *kept)
{
    uint64_t from_ns = newest_origin(kept)->from_ns;
    from_ns = from_ns ? from_ns : kept->oldest ? kept->oldest->added_ns : kept->latest_ns;
    return (kept->latest_ns > from_ns + kept->keep_ns + LONG_FRAME_NS &&
            kept->frames->watch.wants_origin) ||
           bytes_of(kept) > kept->bytes_at_origin + kept->max_bytes / 2;
}

void kept_run_trim(struct kept_run *kept, uint64_t pinned_ns)
{
    /* In a pause no origin is dropped, but objects still come and go. */
    if (kept->objects.bytes > kept->objects.swept_bytes + kept->objects.swept_bytes / 2)
        sweep_objects(kept);
    if (lacks_frame_end(kept))
        force_origin(kept);
    drop_too_old(kept, pinned_ns);
    drop_too_large(kept);
    ask_for_origin_if_due(kept);
    if (kept->objects.has_lost_one && !kept->has_warned_of_objects) {
        kept->has_warned_of_objects = true;
        log_warn("keep: saved captures will lack some pipelines or resources, for which there is "
                 "no room; a larger max_size holds more");
    }
}

/*
 * The notes that restate labels take the sequence numbers just before the origin. Those exist,
 * since each queue with an open label has had a record.
 */
struct capture_origin kept_run_origin(const struct kept_run *kept)
{
    struct capture_origin origin = kept->origins.items[0].place.origin;
    for (uint32_t queue = 0; queue < kept->queue_count; queue++)
        origin.sequence -= labels_at(kept, kept->origins.items, queue)->begins.count > 0;
    return origin;
}

/* The totals are those of the kept time. The peaks and what a budget has measured are the run's. */
static void write_cost(const struct kept_run *kept, struct capture_writer *writer)
{
    const struct layer_cost *before = &kept->origins.items[0].cost;
    struct layer_cost cost = kept->cost;
    cost.worker_cpu_ns -= before->worker_cpu_ns;
    cost.submit_cpu_ns -= before->submit_cpu_ns;
    cost.submits -= before->submits;
    cost.dropped_samples -= before->dropped_samples;
    cost.host_image_copies -= before->host_image_copies;
    capture_writer_cost(writer, &cost);
}

void kept_run_write_start(struct kept_run *kept, struct capture_writer *writer)
{
    const struct kept_origin *origin = kept->origins.items;
    struct record note = {
        .type = RECORD_NOTE,
        .sequence = kept_run_origin(kept).sequence,
        .position = origin->place.origin.position,
        .restates_labels = true,
        .cpu_begin_ns = origin->from_ns,
        .cpu_end_ns = origin->from_ns,
    };
    for (; note.queue < kept->queue_count; note.queue++) {
        const struct open_labels *labels = labels_at(kept, origin, note.queue);
        note.events = labels->begins.items;
        note.event_count = labels->begins.count;
        if (note.event_count > 0) {
            capture_writer_record(writer, &note);
            note.sequence++;
        }
    }
    kept_objects_write(&kept->objects, writer);
    write_cost(kept, writer);
}
