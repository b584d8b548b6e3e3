#include "cli/render/html/frames.h"

#include "cli/render/html/timeline.h"
#include "cli/render/view.h"

#define POINTS_MAX 32768 /* must be even, because points are merged in pairs */
#define SPACED_BYTES_MAX ((size_t)16 << 20)
#define EXTREME_BYTES_MAX (2 * TIMELINE_BYTES_MAX)
#define EXTREME_COUNT_MAX 32
#define TIME_ABSENT (-1)

/* A frame can be late without being slow on the GPU, so frames are ranked by both. */
enum frame_time {
    TIME_GPU,
    TIME_LENGTH,
    TIME_COUNT,
};

/* One bar of the chart of frame times. */
struct chart_point {
    uint64_t frame;
    int64_t times[TIME_COUNT]; /* TIME_ABSENT if not measured, which sorts below any time */
};

/* Of some consecutive frames, the first with the greatest of each time. */
struct chart_slot {
    struct chart_point greatest[TIME_COUNT];
};

/* A frame whose timeline goes into the page. */
struct kept_frame {
    struct chart_point point;
    uint64_t position; /* counts the sampled frames that were read before it */
    const char *timeline;
    size_t size;
};

struct kept_frames {
    ARRAY(struct kept_frame) list;
    size_t bytes;
};

struct html_frames {
    uint64_t count, sampled_count;
    struct text document;    /* the contents of the script element "frames" */
    struct json_writer json; /* writes `document`, whose object stays open until the end */
    bool has_names;

    ARRAY(struct chart_slot) slots;
    uint64_t frames_per_slot;

    struct kept_frames spaced; /* the frames whose position is a multiple of `spacing` */
    uint64_t spacing;
    struct kept_frames extremes[TIME_COUNT]; /* by falling time */

    struct html_timeline timeline;
    struct html_history history;
};

struct html_frames *html_frames_create(void)
{
    struct html_frames *frames = memory_alloc(1, sizeof(*frames));
    if (frames)
        html_frames_start(frames);
    return frames;
}

static void kept_release(struct kept_frames *kept, const struct kept_frame *frame)
{
    kept->bytes -= frame->size;
    memory_free((void *)frame->timeline);
}

static void kept_finish(struct kept_frames *kept)
{
    for (size_t i = 0; i < kept->list.count; i++)
        kept_release(kept, &kept->list.items[i]);
    array_finish(&kept->list);
}

/* Inserts the frame with its own copy of the timeline. */
static bool kept_insert(struct kept_frames *kept, size_t at, struct kept_frame frame)
{
    if (!array_reserve(&kept->list, 1))
        return false;
    frame.timeline = memory_copy_text(frame.timeline);
    if (!frame.timeline)
        return false;
    struct kept_frame *items = kept->list.items;
    memmove(items + at + 1, items + at, (kept->list.count++ - at) * sizeof(*items));
    items[at] = frame;
    kept->bytes += frame.size;
    return true;
}

static void html_frames_finish(struct html_frames *frames)
{
    html_timeline_finish(&frames->timeline);
    kept_finish(&frames->spaced);
    for (enum frame_time time = 0; time < TIME_COUNT; time++)
        kept_finish(&frames->extremes[time]);
    html_history_finish(&frames->history);
    array_finish(&frames->slots);
    text_finish(&frames->document);
}

void html_frames_destroy(struct html_frames *frames)
{
    if (frames)
        html_frames_finish(frames);
    memory_free(frames);
}

void html_frames_start(void *context)
{
    struct html_frames *frames = context;
    html_frames_finish(frames);
    *frames =
        (struct html_frames){.frames_per_slot = 1, .spacing = 1, .json.out = &frames->document};
    json_begin_object(&frames->json, NULL);
}

static int64_t point_time(const struct scope *frame, uint32_t column)
{
    bool known = scope_has(frame, column) && frame->values[column].u <= INT64_MAX;
    return known ? (int64_t)frame->values[column].u : TIME_ABSENT;
}

static struct chart_slot slots_merged(struct chart_slot first, struct chart_slot second)
{
    for (enum frame_time time = 0; time < TIME_COUNT; time++) {
        if (second.greatest[time].times[time] > first.greatest[time].times[time])
            first.greatest[time] = second.greatest[time];
    }
    return first;
}

static bool html_frames_add_point(struct html_frames *frames, struct chart_point point)
{
    struct chart_slot *slots = frames->slots.items, own = {{point, point}};
    if (frames->count % frames->frames_per_slot != 0) {
        slots[frames->slots.count - 1] = slots_merged(slots[frames->slots.count - 1], own);
        return true;
    }
    if (frames->slots.count == POINTS_MAX) {
        frames->slots.count /= 2;
        frames->frames_per_slot *= 2;
        for (size_t i = 0; i < frames->slots.count; i++)
            slots[i] = slots_merged(slots[2 * i], slots[2 * i + 1]);
    }
    return array_push(&frames->slots, own);
}

static bool html_frames_keep_spaced(struct html_frames *frames, struct kept_frame frame)
{
    struct kept_frames *spaced = &frames->spaced;
    if (!kept_insert(spaced, spaced->list.count, frame))
        return false;
    while (spaced->bytes > SPACED_BYTES_MAX || spaced->list.count > POINTS_MAX) {
        frames->spacing *= 2;
        size_t left = 0;
        for (size_t i = 0; i < spaced->list.count; i++) {
            if (spaced->list.items[i].position % frames->spacing == 0)
                spaced->list.items[left++] = spaced->list.items[i];
            else
                kept_release(spaced, &spaced->list.items[i]);
        }
        spaced->list.count = left;
    }
    return true;
}

static bool extremes_want(const struct kept_frames *extremes, enum frame_time time,
                          struct chart_point point)
{
    if (extremes->list.count == 0)
        return true;
    const struct kept_frame *last = &extremes->list.items[extremes->list.count - 1];
    bool has_room = extremes->list.count < EXTREME_COUNT_MAX &&
                    extremes->bytes + last->size <= EXTREME_BYTES_MAX;
    return has_room || point.times[time] > last->point.times[time];
}

static bool extremes_keep(struct kept_frames *extremes, enum frame_time time,
                          struct kept_frame frame)
{
    size_t at = extremes->list.count;
    while (at > 0 && extremes->list.items[at - 1].point.times[time] < frame.point.times[time])
        at--;
    if (!kept_insert(extremes, at, frame))
        return false;
    while (extremes->list.count > EXTREME_COUNT_MAX || extremes->bytes > EXTREME_BYTES_MAX)
        kept_release(extremes, &extremes->list.items[--extremes->list.count]);
    return true;
}

/* The names are written now, because the stream is closed before the page is written. */
static bool html_frames_write_names(struct html_frames *frames, const struct summary *summary,
                                    const struct scope_stream *stream)
{
    const struct capture_info *info = scope_stream_info(stream);
    struct json_writer *json = &frames->json;
    struct text name = {0};
    json_begin_array(json, "queues");
    for (uint32_t queue = 0; queue < info->queue_count; queue++) {
        name.length = 0;
        view_queue_name(&name, info, queue);
        json_put_string(json, NULL, text_string(&name));
    }
    json_end(json);

    json_begin_array(json, "columns");
    for (size_t column = 0; column < summary->columns.count; column++)
        json_put_string(json, NULL, summary->columns.items[column].counter->definition.name);
    json_end(json);
    return text_finish(&name) && json->out->error == 0;
}

bool html_frames_add(void *context, const struct summary *summary,
                     const struct scope_stream *stream, const struct scope_frame *frame,
                     bool is_left_out)
{
    struct html_frames *frames = context;
    if (!frames->has_names && !html_frames_write_names(frames, summary, stream))
        return false;
    frames->has_names = true;
    struct chart_point point = {
        .frame = frame->number,
        .times = {[TIME_GPU] = point_time(frame->frame, COLUMN_GPU_TIME_NS),
                  [TIME_LENGTH] = point_time(frame->frame, COLUMN_CPU_TIME_NS)},
    };
    struct kept_frames *slowest = &frames->extremes[TIME_GPU];
    struct kept_frames *longest = &frames->extremes[TIME_LENGTH];
    bool is_sampled = !frame->is_unsampled;
    bool is_spaced = is_sampled && frames->sampled_count % frames->spacing == 0;
    bool is_slow = is_sampled && !is_left_out && extremes_want(slowest, TIME_GPU, point);
    bool is_long =
        (is_sampled || frame->cpu_calls.count > 0) && extremes_want(longest, TIME_LENGTH, point);
    bool is_kept = is_spaced || is_slow || is_long;
    if (is_kept)
        html_timeline_add(&frames->timeline, summary, stream, frame);
    if (!html_history_add(&frames->history, summary, stream, frame))
        return false;
    if (!frame->last_part)
        return true;

    bool done = html_frames_add_point(frames, point);
    if (is_kept) {
        const char *timeline = html_timeline_end_frame(&frames->timeline);
        struct kept_frame kept = {point, frames->sampled_count, timeline,
                                  timeline ? strlen(timeline) : 0};
        done = done && timeline && (!is_spaced || html_frames_keep_spaced(frames, kept)) &&
               (!is_slow || extremes_keep(slowest, TIME_GPU, kept)) &&
               (!is_long || extremes_keep(longest, TIME_LENGTH, kept));
    }
    frames->count++;
    frames->sampled_count += is_sampled;
    return done;
}

const struct html_history *html_frames_history(const struct html_frames *frames)
{
    return &frames->history;
}

static void write_point(struct json_writer *json, struct chart_point point)
{
    json_begin_array(json, NULL);
    json_put_unsigned(json, NULL, point.frame);
    for (enum frame_time time = 0; time < TIME_COUNT; time++)
        json_put_signed(json, NULL, point.times[time]);
    json_end(json);
}

/* Moves the extremes that `all` lacks to its end. */
static bool kept_take(struct kept_frames *all, struct kept_frames *extremes)
{
    bool done = true;
    while (done && extremes->list.count > 0) {
        struct kept_frame *extreme = &extremes->list.items[--extremes->list.count];
        bool is_there = false;
        for (size_t i = 0; i < all->list.count; i++)
            is_there |= all->list.items[i].point.frame == extreme->point.frame;
        done = is_there || kept_insert(all, all->list.count, *extreme);
        kept_release(extremes, extreme);
    }
    return done;
}

static void html_frames_end_document(struct html_frames *frames)
{
    struct json_writer *json = &frames->json;
    json_put_unsigned(json, "framesPerPoint", frames->frames_per_slot);
    json_put_unsigned(json, "spacing", frames->spacing);
    html_history_put_index(&frames->history, json);
    json_begin_array(json, "points");
    for (size_t i = 0; i < frames->slots.count; i++) {
        const struct chart_point *greatest = frames->slots.items[i].greatest;
        write_point(json, greatest[TIME_GPU]);
        if (greatest[TIME_LENGTH].frame != greatest[TIME_GPU].frame)
            write_point(json, greatest[TIME_LENGTH]);
    }
    json_end(json);
    json_begin_array(json, "kept");
    for (size_t i = 0; i < frames->spaced.list.count; i++)
        write_point(json, frames->spaced.list.items[i].point);
    json_end(json);
    json_end(json);
}

bool html_frames_write(struct html_frames *frames, struct text *out)
{
    struct kept_frames *all = &frames->spaced;
    if (!kept_take(all, &frames->extremes[TIME_GPU]) ||
        !kept_take(all, &frames->extremes[TIME_LENGTH]))
        return false;
    html_frames_end_document(frames);
    text_add(out, "<script type=\"application/json\" id=\"frames\">");
    text_add(out, text_string(&frames->document));
    text_add(out, "</script>\n<script type=\"text/plain\" id=\"histories\">");
    html_history_write_lines(&frames->history, out);
    text_add(out, "</script>\n<script type=\"text/plain\" id=\"timelines\">");
    for (size_t i = 0; i < all->list.count; i++) {
        text_bytes(out, all->list.items[i].timeline, all->list.items[i].size);
        text_char(out, '\n');
    }
    text_add(out, "</script>\n");
    return frames->document.error == 0;
}
