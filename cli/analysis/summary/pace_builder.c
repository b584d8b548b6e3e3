#include "cli/analysis/summary/pace_builder.h"

#include <vulkan/vulkan_core.h>

#include "cli/analysis/scopes/call_times.h"
#include "cli/analysis/scopes/object_attributes.h"
#include "cli/analysis/scopes/objects.h"
#include "cli/analysis/summary/interval_set.h"
#include "cli/analysis/summary/outlier.h"
#include "cli/analysis/summary/series.h"
#include "cli/analysis/summary/verdict.h"

/* A frame may wait for the GPU's work of this many frames, counting itself. */
#define FRAMES_IN_FLIGHT_MAX 4
#define SERIES_LENGTH_MAX (1U << 16)

struct recent_frame {
    struct frame_pace pace;
    struct interval gpu_extent;
    bool has_untimed_queue;
};

struct pace_builder {
    struct summary *summary;
    const struct scope_stream *stream;
    const struct capture_info *info;
    uint32_t upload_column, download_column, transfer_column;
    /* When the GPU ran command buffers, and when they were submitted and had not finished. */
    struct interval_set running, pending;
    struct recent_frame recent[FRAMES_IN_FLIGHT_MAX]; /* a ring */
    uint64_t frame_count;
    uint64_t timed_in_a_row; /* consecutive frames with a GPU time, up to the latest */
    bool has_seen_sampled;
    uint64_t swapchain_id;
    struct {
        double sum, frames;
    } totals[LIMIT_COUNT][PACE_VALUE_COUNT];
    struct series series[PACE_VALUE_COUNT];
    struct series_pool pool;
};

struct pace_builder *pace_builder_create(struct summary *summary, const struct scope_stream *stream)
{
    struct pace_builder *builder = memory_alloc(1, sizeof(*builder));
    if (!builder)
        return NULL;
    builder->summary = summary;
    builder->stream = stream;
    builder->info = scope_stream_info(stream);
    summary->pace.is_software = builder->info->device_type == VK_PHYSICAL_DEVICE_TYPE_CPU;
    builder->upload_column = scope_stream_find_column(stream, "upload_bytes");
    builder->download_column = scope_stream_find_column(stream, "download_bytes");
    builder->transfer_column = scope_stream_find_column(stream, "transfer_bytes");
    series_pool_init(&builder->pool, SIZE_MAX);
    builder->pool.longest = SERIES_LENGTH_MAX;
    return builder;
}

void pace_builder_destroy(struct pace_builder *builder)
{
    if (!builder)
        return;
    interval_set_finish(&builder->running);
    interval_set_finish(&builder->pending);
    for (size_t i = 0; i < PACE_VALUE_COUNT; i++)
        series_finish(&builder->series[i]);
    memory_free(builder);
}

/* Returns an empty interval for a scope without times. */
static struct interval interval_of(const struct pace_builder *builder, const struct scope *scope)
{
    if (scope->start_ns == SCOPE_TIME_ABSENT || scope->end_ns == SCOPE_TIME_ABSENT)
        return (struct interval){0};
    return (struct interval){builder->info->start_ns + (uint64_t)scope->start_ns,
                             builder->info->start_ns + (uint64_t)scope->end_ns};
}

static bool add_command_buffers(struct pace_builder *builder, const struct scope_frame *frame)
{
    const struct scope_call *call = frame->calls, *calls_end = call + frame->call_count;
    for (size_t i = 0; i < frame->scope_count; i++) {
        const struct scope *scope = &frame->scopes[i];
        if (scope->kind != SCOPE_COMMAND_BUFFER)
            continue;
        struct interval running = interval_of(builder, scope), pending = running;
        if (running.end_ns <= running.begin_ns)
            continue;
        while (call < calls_end && call->end_id <= scope->id)
            call++;
        if (call < calls_end && call->end_ns < scope->start_ns)
            pending.begin_ns = builder->info->start_ns + (uint64_t)call->end_ns;
        if (!interval_set_add(&builder->running, running) ||
            !interval_set_add(&builder->pending, pending))
            return false;
    }
    return true;
}

static void note_swapchain(struct pace_builder *builder, uint64_t id)
{
    if (id == 0 || id == builder->swapchain_id)
        return;
    builder->swapchain_id = id;
    builder->summary->pace.swapchain = swapchain_facts_of(
        unordered_reader_find(scope_stream_objects(builder->stream)->reader, id));
}

static void measure_calls(struct pace_builder *builder, const struct scope_frame *frame,
                          double values[PACE_VALUE_COUNT])
{
    const struct call_list *calls = &frame->cpu_calls;
    if (!calls->is_complete || !frame->render_thread)
        return;
    double outside = values[PACE_LENGTH];
    for (enum call_class class = 0; class < CALL_CLASS_COUNT; class ++) {
        values[class] = (double)call_list_class_time(calls, class, frame->render_thread);
        outside -= values[class];
    }
    values[PACE_OUTSIDE] = fmax(outside, 0);
    if (builder->summary->pace.is_software) {
        values[CALL_CLASS_WAIT_GPU] += values[CALL_CLASS_SUBMIT];
        values[CALL_CLASS_SUBMIT] = 0;
    }
    values[PACE_ALLOCATED_BYTES] = values[PACE_OTHER_WAITS] = 0;
    for (size_t i = 0; i < calls->count; i++) {
        const struct call *call = &calls->items[i];
        if (call->thread != frame->render_thread && call_class_is_wait(call_type_class(call->type)))
            values[PACE_OTHER_WAITS] += (double)call_list_time(calls, i);
        else if (call->type == CALL_ALLOCATE_MEMORY)
            values[PACE_ALLOCATED_BYTES] += (double)call->amounts.bytes;
        else if (call->type == CALL_PRESENT)
            note_swapchain(builder, call->object);
    }
}

static void measure_gpu(struct pace_builder *builder, struct frame_pace *pace, uint64_t previous)
{
    double *values = pace->values;
    struct interval span = {pace->begin_ns, pace->end_ns};
    double running = (double)interval_set_take(&builder->running, span);
    double pending = (double)interval_set_take(&builder->pending, span);
    if (isnan(values[PACE_GPU_TIME])) {
        builder->timed_in_a_row = 0;
        return;
    }
    builder->timed_in_a_row = pace->number == previous + 1 ? builder->timed_in_a_row + 1 : 1;
    /* After a gap the GPU may still run work that was not timed. The frame's own stands for it. */
    bool knows_all_work =
        builder->timed_in_a_row >= FRAMES_IN_FLIGHT_MAX || builder->timed_in_a_row > pace->number;
    values[PACE_GPU_BUSY] =
        knows_all_work ? running : fmax(running, fmin(values[PACE_GPU_TIME], values[PACE_LENGTH]));
    values[PACE_GPU_HELD] = knows_all_work ? pending - running : SUMMARY_ABSENT;
}

/* Puts the frame into the ring of recent ones. */
static const struct frame_pace *measure_frame(struct pace_builder *builder,
                                              const struct scope_frame *frame)
{
    uint64_t previous = builder->recent[builder->frame_count % FRAMES_IN_FLIGHT_MAX].pace.number;
    struct recent_frame *recent = &builder->recent[++builder->frame_count % FRAMES_IN_FLIGHT_MAX];
    *recent = (struct recent_frame){
        .pace = {.number = frame->number,
                 .begin_ns = frame->cpu_calls.begin_ns,
                 .end_ns = frame->cpu_calls.end_ns},
        .gpu_extent = interval_of(builder, frame->frame),
        .has_untimed_queue = frame->frame->flags & (SCOPE_PARTIAL | SCOPE_NO_TIMESTAMPS),
    };
    for (size_t i = 0; i < FRAMES_IN_FLIGHT_MAX; i++)
        recent->pace.is_partial |= builder->recent[i].has_untimed_queue;
    double *values = recent->pace.values;
    for (size_t i = 0; i < PACE_VALUE_COUNT; i++)
        values[i] = SUMMARY_ABSENT;
    values[PACE_LENGTH] = scope_unsigned_value(frame->frame, COLUMN_CPU_TIME_NS);
    values[PACE_GPU_TIME] = scope_unsigned_value(frame->frame, COLUMN_GPU_TIME_NS);
    values[PACE_UPLOAD_BYTES] = scope_unsigned_value(frame->frame, builder->upload_column);
    values[PACE_DOWNLOAD_BYTES] = scope_unsigned_value(frame->frame, builder->download_column);
    values[PACE_TRANSFER_BYTES] = scope_unsigned_value(frame->frame, builder->transfer_column);
    measure_calls(builder, frame, values);
    measure_gpu(builder, &recent->pace, previous);
    return &recent->pace;
}

static bool add_to_verdict(struct pace_builder *builder, const struct frame_pace *frame)
{
    const double *values = frame->values;
    struct run_pace *pace = &builder->summary->pace;
    for (size_t i = 0; i < PACE_VALUE_COUNT; i++) {
        if (!isnan(values[i]) && !series_add(&builder->series[i], &builder->pool, values[i]))
            return false;
    }
    if (isnan(values[PACE_GPU_BUSY]))
        return true;
    bool has_vsync =
        !pace->is_software && (pace->swapchain.present_mode == VK_PRESENT_MODE_FIFO_KHR ||
                               pace->swapchain.present_mode == VK_PRESENT_MODE_FIFO_RELAXED_KHR);
    enum pace_limit limit = verdict_judge_frame(frame, has_vsync);
    pace->limits[limit].frames++;
    for (size_t i = 0; i < PACE_VALUE_COUNT; i++) {
        if (!isnan(values[i])) {
            builder->totals[limit][i].sum += values[i];
            builder->totals[limit][i].frames++;
        }
    }
    return true;
}

static bool may_be_late(const struct pace_builder *builder, const struct scope_frame *frame,
                        const struct frame_pace *pace)
{
    const struct run_shape *shape = &builder->summary->shape;
    if (pace->number == 0 || pace->number < shape->first_paced_frame)
        return false;
    if (!frame->is_unsampled)
        return frame_pace_has_calls(pace) || !isnan(pace->values[PACE_GPU_TIME]);
    /* Only its work tells whether a submit is like the others, or that the start-up is over. */
    return !shape->never_presents && (builder->has_seen_sampled || !shape->has_start);
}

/* Without calls, a frame that the GPU's work explains gets no finding, and needs no place. */
static double lateness(const struct frame_pace *pace, double recent_gpu_time)
{
    return pace->values[PACE_LENGTH] - (frame_pace_has_calls(pace) ? 0 : recent_gpu_time);
}

static const struct frame_pace *find_awaited(const struct pace_builder *builder,
                                             const struct frame_pace *late)
{
    const struct frame_pace *awaited = late;
    double longest = 0;
    for (size_t i = 0; i < FRAMES_IN_FLIGHT_MAX; i++) {
        const struct recent_frame *recent = &builder->recent[i];
        double overlap = (double)interval_overlap(recent->gpu_extent,
                                                  (struct interval){late->begin_ns, late->end_ns});
        double time = fmin(overlap, recent->pace.values[PACE_GPU_TIME]);
        if (time > longest) {
            longest = time;
            awaited = &recent->pace;
        }
    }
    return awaited;
}

static void keep_if_long(struct pace_builder *builder, const struct scope_frame *frame,
                         const struct frame_pace *pace)
{
    struct run_pace *run = &builder->summary->pace;
    struct late_frames *list =
        pace_waits(pace->values) > pace->values[PACE_LENGTH] / 2 ? &run->waiting : &run->working;
    double recent_gpu_time = 0;
    for (size_t i = 0; i < FRAMES_IN_FLIGHT_MAX; i++)
        recent_gpu_time = fmax(recent_gpu_time, builder->recent[i].pace.values[PACE_GPU_TIME]);
    size_t place = list->count;
    for (; place > 0; place--) {
        const struct late_frame *other = &list->items[place - 1];
        if (lateness(pace, recent_gpu_time) <= lateness(&other->own, other->recent_gpu_time))
            break;
    }
    if (place == LATE_FRAMES_MAX)
        return;
    list->count += list->count < LATE_FRAMES_MAX;
    struct late_frame *late = &list->items[place];
    memmove(late + 1, late, (list->count - 1 - place) * sizeof(*late));
    *late = (struct late_frame){
        .own = *pace, .awaited = *find_awaited(builder, pace), .recent_gpu_time = recent_gpu_time};
    for (size_t i = 0; i < frame->cpu_calls.count; i++) {
        const struct call *call = &frame->cpu_calls.items[i];
        struct call_amounts *by_type =
            call->thread == frame->render_thread ? late->on_render_thread : late->on_other_threads;
        struct call_amounts amounts = call->amounts;
        amounts.busy_ns = call_list_time(&frame->cpu_calls, i);
        call_amounts_add(&by_type[call->type], &amounts);
    }
}

bool pace_builder_add(struct pace_builder *builder, const struct scope_frame *frame)
{
    if (!add_command_buffers(builder, frame))
        return false;
    if (!frame->last_part)
        return true;
    const struct frame_pace *pace = measure_frame(builder, frame);
    bool is_warm = frame->number >= builder->summary->shape.first_warm_frame;
    builder->has_seen_sampled |= is_warm && !frame->is_unsampled;
    if (isnan(pace->values[PACE_LENGTH]))
        return true;
    if (may_be_late(builder, frame, pace))
        keep_if_long(builder, frame, pace);
    return !is_warm || add_to_verdict(builder, pace);
}

static bool note_first_use(struct pace_builder *builder, struct frame_pace *frame,
                           const struct capture_object *pipeline, uint64_t submit_ns)
{
    if (submit_ns < frame->begin_ns || submit_ns > frame->end_ns || frame->first_uses++ > 0)
        return true;
    char name[SCOPE_NAME_MAX + 1];
    scope_objects_name(scope_stream_objects(builder->stream), pipeline, name);
    frame->first_used_pipeline = summary_keep(builder->summary, name);
    return frame->first_used_pipeline != NULL;
}

static bool find_first_uses(struct pace_builder *builder, struct late_frames *list)
{
    const struct unordered_reader *reader = scope_stream_objects(builder->stream)->reader;
    const struct capture_object *object;
    for (size_t index = 0; (object = unordered_reader_object(reader, index)); index++) {
        uint64_t submit_ns = object_number(object, ATTRIBUTE_FIRST_USE);
        for (size_t i = 0; submit_ns && i < list->count; i++) {
            if (!note_first_use(builder, &list->items[i].own, object, submit_ns) ||
                !note_first_use(builder, &list->items[i].awaited, object, submit_ns))
                return false;
        }
    }
    return true;
}

bool pace_builder_close(struct pace_builder *builder)
{
    struct run_pace *pace = &builder->summary->pace;
    const struct series *lengths = &builder->series[PACE_LENGTH];
    pace->late_count = series_count_from(lengths, outlier_late_limit(builder->summary));
    pace->is_late_count_sampled = lengths->shift > 0;
    for (size_t i = 0; i < PACE_VALUE_COUNT; i++) {
        struct quantiles quantiles;
        if (!series_close(&builder->series[i], &builder->pool, &quantiles))
            return false;
        pace->medians[i] = quantiles.median;
        for (enum pace_limit limit = 0; limit < LIMIT_COUNT; limit++)
            pace->limits[limit].means[i] =
                builder->totals[limit][i].sum / builder->totals[limit][i].frames;
    }
    return find_first_uses(builder, &pace->waiting) && find_first_uses(builder, &pace->working);
}
