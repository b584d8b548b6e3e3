#include "cli/render/trace/trace.h"

#include <errno.h>
#include <inttypes.h>

#include "cli/render/call_fields.h"
#include "cli/render/lanes.h"
#include "cli/render/view.h"
#include "common/util/hash_index.h"
#include "common/util/log.h"

#define CATEGORY_WITH_FLOW "submission"
#define CATEGORY_OTHER "scope"
#define SORT_INDICES_PER_GROUP (UINT32_C(1) << 20)

/* The groups of tracks, in the order in which a viewer shows them. Threads follow `TRACKS_CALLS`.
 */
enum {
    TRACKS_CALLS,
    TRACKS_FRAMES,
    TRACKS_FIRST_QUEUE,
};

enum arg_key {
    KEY_KIND,
    KEY_FRAME,
    KEY_QUEUE,
    KEY_PATH,
    KEY_PIPELINE,
    KEY_FLAGS,
    KEY_FIRST_COLUMN,
    KEY_GRID = CATALOG_COUNTERS_MAX + 15, /* after the columns, whose keys a trace stores */
    KEY_FIRST_CALL_FIELD,
};

_Static_assert(KEY_FIRST_CALL_FIELD + CALL_FIELD_COUNT <= TRACE_KEYS_MAX, "every key must fit");

static const char *const key_names[] = {"kind", "frame", "queue", "path", "pipeline", "flags"};

struct track_group {
    struct text name;
    uint32_t sort_index; /* of its first lane */
    uint64_t key;        /* of a thread's group */
    struct lanes lanes;
    ARRAY(uint32_t) tracks; /* one for each lane */
};

struct trace {
    const struct trace_format *format;
    void *writer;
    struct text *out;
    struct scope_stream *stream;

    ARRAY(struct track_group) groups; /* those of the enum, then those of threads as they appear */
    struct hash_index thread_groups;
    struct call_walk calls;
    uint32_t track_count;

    /* Unfinished flows: a command buffer waits for its submit, and a present for its frame. */
    ARRAY(struct trace_flow_end) command_buffers, presents;
    uint64_t present_count;
    uint64_t latest_call_ns;
    uint64_t untimed_scopes;

    /* The arguments of the next slice. */
    struct trace_arg *args;
    size_t arg_count;
    char flags[SCOPE_FLAGS_TEXT_SIZE], grid[GRID_TEXT_SIZE];
};

static bool trace_check_memory(struct trace *trace, bool has_memory)
{
    if (!has_memory && trace->out->error == 0)
        trace->out->error = ENOMEM;
    return has_memory;
}

/* An uncalibrated clock can put work before the start of the run. Traces begin at 0. */
static uint64_t trace_time(int64_t time_ns)
{
    return time_ns < 0 ? 0 : (uint64_t)time_ns;
}

/* Flows of scopes have even ids, in the scopes' order. Flows of presents have odd ids. */
static uint64_t flow_id_of_scope(uint64_t id)
{
    return id * 2;
}

static bool trace_add_track(struct trace *trace, struct track_group *group, uint32_t lane)
{
    struct text name = {0};
    text_add(&name, text_string(&group->name));
    if (lane > 0)
        text_format(&name, ", lane %" PRIu32, lane + 1);

    struct trace_track track = {
        .id = trace->track_count++,
        .sort_index =
            group->sort_index + (lane < SORT_INDICES_PER_GROUP ? lane : SORT_INDICES_PER_GROUP - 1),
        .name = text_string(&name),
    };
    trace->format->track(trace->writer, &track);
    return text_finish(&name) && group->name.error == 0 && array_push(&group->tracks, track.id);
}

/* Places the slice in a lane, and writes it with the arguments that were added for it. */
static void trace_emit(struct trace *trace, uint32_t group, struct lane_slice span, uint64_t parent,
                       struct trace_slice *slice)
{
    struct track_group *tracks = &trace->groups.items[group];
    struct lane_place place;
    slice->args = trace->args;
    slice->arg_count = trace->arg_count;
    trace->arg_count = 0;
    if (!trace_check_memory(trace, lanes_place(&tracks->lanes, span, parent, &place)))
        return;
    if (place.lane >= tracks->tracks.count &&
        !trace_check_memory(trace, trace_add_track(trace, tracks, place.lane)))
        return;

    slice->track = tracks->tracks.items[place.lane];
    slice->depth = place.depth;
    slice->begin_ns = trace_time(span.begin);
    slice->end_ns = trace_time(span.end);
    trace->format->slice(trace->writer, slice);
}

static struct trace_flow_end flow_end_at(const struct trace_slice *slice)
{
    return (struct trace_flow_end){slice->pending_flow, slice->track, slice->begin_ns};
}

static void trace_add_text(struct trace *trace, enum arg_key key, const char *text)
{
    if (trace_check_memory(trace, text != NULL) && text[0] != '\0') {
        trace->args[trace->arg_count++] =
            (struct trace_arg){.name = key_names[key], .key = key, .text = text};
    }
}

static void trace_add_number(struct trace *trace, enum arg_key key, uint64_t number)
{
    trace->args[trace->arg_count++] =
        (struct trace_arg){.name = key_names[key], .key = key, .number.u = number};
}

static void trace_add_scope_args(struct trace *trace, const struct scope_frame *frame,
                                 const struct scope *scope)
{
    scope_flags_text(scope->flags, trace->flags);
    trace_add_text(trace, KEY_KIND, scope_kind_name(scope->kind));
    trace_add_number(trace, KEY_FRAME, frame->number);
    trace_add_text(trace, KEY_PATH, scope_stream_scope_path(trace->stream, scope, NULL));
    trace_add_text(trace, KEY_PIPELINE, scope->pipeline.text);
    trace_add_text(trace, KEY_FLAGS, trace->flags);
    if (scope->grid.kind != GRID_NONE)
        trace->args[trace->arg_count++] = (struct trace_arg){
            .name = "grid", .key = KEY_GRID, .text = grid_text(scope->grid, trace->grid)};

    const struct scope_column *columns = scope_stream_columns(trace->stream);
    uint32_t count = scope_stream_column_count(trace->stream);
    for (uint32_t column = 0; column < count; column++) {
        if (!columns[column].shown || !scope_has(scope, column))
            continue;
        trace->args[trace->arg_count++] = (struct trace_arg){
            .name = columns[column].counter->definition.name,
            .key = KEY_FIRST_COLUMN + column,
            .column = &columns[column],
            .number = scope->values[column],
        };
    }
}

/* A command is known by its pipeline. A name that was given late takes the place of a default. */
static const char *slice_name(const struct scope *scope)
{
    if (scope->object)
        return scope->object->name.text;
    return scope->pipeline.length > 0 ? scope->pipeline.text : scope->name.text;
}

static void trace_write_scope(struct trace *trace, const struct scope_frame *frame,
                              const struct scope *scope)
{
    if (!scope_is_timed(scope)) {
        trace->untimed_scopes++;
        return;
    }
    bool has_flow = scope->kind == SCOPE_COMMAND_BUFFER;
    struct trace_slice slice = {
        .name = slice_name(scope),
        .category = has_flow ? CATEGORY_WITH_FLOW : CATEGORY_OTHER,
        .pending_flow = has_flow ? flow_id_of_scope(scope->id) : 0,
    };
    struct lane_slice span = {scope->start_ns, scope->end_ns, scope->id};
    trace_add_scope_args(trace, frame, scope);
    trace_emit(trace, TRACKS_FIRST_QUEUE + scope->queue, span, lanes_parent_of(scope), &slice);
    if (has_flow)
        trace_check_memory(trace, array_push(&trace->command_buffers, flow_end_at(&slice)));
}

/* Counts the waiting command buffers whose scope id is below `scope_id`. */
static size_t trace_count_buffers_before(const struct trace *trace, uint64_t scope_id)
{
    size_t low = 0;
    size_t high = trace->command_buffers.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (trace->command_buffers.items[middle].id < flow_id_of_scope(scope_id))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void trace_write_call(struct trace *trace, const struct scope_frame *frame,
                             const struct scope_call *call)
{
    struct trace_slice slice = {.name = view_call_name(call), .category = CATEGORY_WITH_FLOW};
    if (call->type == RECORD_PRESENT) {
        slice.pending_flow = trace->present_count++ * 2 + 1;
    } else if (call->end_id > call->first_id) {
        size_t first = trace_count_buffers_before(trace, call->first_id);
        slice.flow_count = trace_count_buffers_before(trace, call->end_id) - first;
        slice.flows = slice.flow_count > 0 ? &trace->command_buffers.items[first] : NULL;
    }
    trace_add_number(trace, KEY_FRAME, frame->number);
    trace_add_number(trace, KEY_QUEUE, call->queue);
    trace_emit(trace, TRACKS_CALLS, view_call_span(call), 0, &slice);
    trace->latest_call_ns = slice.begin_ns;
    if (call->type == RECORD_PRESENT)
        trace_check_memory(trace, array_push(&trace->presents, flow_end_at(&slice)));
}

static void trace_write_calls(struct trace *trace, const struct scope_frame *frame)
{
    uint64_t next_id = frame->scope_count ? frame->scopes[frame->scope_count - 1].id + 1 : 0;
    bool all_written = true;
    for (size_t i = 0; i < frame->call_count; i++) {
        /* A large frame arrives in parts. A submit waits for all of its command buffers. */
        if (!frame->last_part && frame->calls[i].end_id > next_id)
            all_written = false;
        else
            trace_write_call(trace, frame, &frame->calls[i]);
    }
    if (all_written)
        trace->command_buffers.count = 0;
}

/*
 * A total of short calls spans other calls of its thread, so totals have a group of their own.
 * Returns false when memory runs out.
 */
static bool trace_find_thread_group(struct trace *trace, const struct call_field *fields,
                                    uint32_t *group)
{
    bool is_total = fields[CALL_FIELD_CALLS].number > 1;
    uint64_t thread = fields[CALL_FIELD_THREAD].number, key = thread * 2 + is_total;
    for (uint32_t step = 0; (*group = hash_index_next(&trace->thread_groups, hash_number(key),
                                                      &step)) != HASH_INDEX_NONE;) {
        if (trace->groups.items[*group].key == key)
            return true;
    }
    *group = (uint32_t)trace->groups.count;
    /* Threads are shown in the order of their ids, all within the sort indices of one group. */
    uint32_t sort_index = SORT_INDICES_PER_GROUP / 2 + key % (SORT_INDICES_PER_GROUP / 32) * 8;
    if (!array_push(&trace->groups, (struct track_group){.sort_index = sort_index, .key = key}))
        return false;
    const char *given = fields[CALL_FIELD_THREAD_NAME].text;
    text_format(&trace->groups.items[*group].name, "Thread %" PRIu64 "%s%s%s", thread,
                *given ? ": " : "", given, is_total ? ", short calls" : "");
    return hash_index_add(&trace->thread_groups, hash_number(key), *group);
}

static void trace_write_thread_call(struct trace *trace, const struct call_field *fields)
{
    uint32_t group;
    if (!trace_check_memory(trace, trace_find_thread_group(trace, fields, &group)))
        return;
    if (fields[CALL_FIELD_FRAME].has_number)
        trace_add_number(trace, KEY_FRAME, fields[CALL_FIELD_FRAME].number);
    for (uint32_t i = CALL_FIELD_CALLS; i < CALL_FIELD_COUNT; i++) {
        if (fields[i].text || fields[i].has_number)
            trace->args[trace->arg_count++] = (struct trace_arg){.name = call_field_names[i],
                                                                 .key = KEY_FIRST_CALL_FIELD + i,
                                                                 .text = fields[i].text,
                                                                 .number.u = fields[i].number};
    }
    struct lane_slice span = {(int64_t)fields[CALL_FIELD_START].number,
                              (int64_t)fields[CALL_FIELD_END].number, 0};
    trace_emit(trace, group, span, 0,
               &(struct trace_slice){.name = fields[CALL_FIELD_CALL].text,
                                     .category = fields[CALL_FIELD_CLASS].text});
}

/* `frame` is NULL after the last one. */
static void trace_write_thread_calls(struct trace *trace, const struct scope_frame *frame)
{
    while (trace->out->error == 0 && call_walk_next(&trace->calls, frame))
        trace_write_thread_call(trace, trace->calls.fields);
}

static void trace_write_frame(struct trace *trace, const struct scope_frame *frame)
{
    const struct scope *scope = frame->frame;
    uint64_t time_ns = trace->latest_call_ns;
    if (scope_is_timed(scope)) {
        char name[32];
        snprintf(name, sizeof(name), "frame %" PRIu64, frame->number);
        struct trace_slice slice = {
            .name = name,
            .category = CATEGORY_WITH_FLOW,
            .flow_count = trace->presents.count,
            .flows = trace->presents.items,
        };
        trace_add_scope_args(trace, frame, scope);
        trace_emit(trace, TRACKS_FRAMES, (struct lane_slice){scope->start_ns, scope->end_ns, 0}, 0,
                   &slice);
        time_ns = slice.begin_ns;
    }
    trace->presents.count = 0;
    /* It has no calls, but the next frame begins where it ends. */
    if (frame->is_unsampled && scope_has(scope, COLUMN_CPU_TIME_NS))
        trace->latest_call_ns += scope->values[COLUMN_CPU_TIME_NS].u;

    const struct scope_column *columns = scope_stream_columns(trace->stream);
    for (uint32_t column = 0; column < scope_stream_column_count(trace->stream); column++) {
        if (columns[column].shown && scope_has(scope, column))
            trace->format->counter(trace->writer, column, time_ns, scope->values[column]);
    }
}

static bool trace_start(struct trace *trace)
{
    const struct capture_info *info = scope_stream_info(trace->stream);
    uint32_t keys = KEY_FIRST_COLUMN + scope_stream_column_count(trace->stream) + 1;
    trace->args = memory_alloc(keys + CALL_FIELD_COUNT, sizeof(*trace->args));
    if (!trace->args || !call_walk_init(&trace->calls, trace->stream))
        return false;
    for (uint32_t i = 0; i < TRACKS_FIRST_QUEUE + info->queue_count; i++) {
        if (!array_push(&trace->groups,
                        (struct track_group){.sort_index = i * SORT_INDICES_PER_GROUP}))
            return false;
        struct text *name = &trace->groups.items[i].name;
        if (i >= TRACKS_FIRST_QUEUE)
            view_queue_name(name, info, i - TRACKS_FIRST_QUEUE);
        else
            text_add(name, i == TRACKS_CALLS ? "CPU calls" : "GPU frames");
    }

    struct text title = {0};
    text_format(&title, "%s on %s", info->program, info->device_name);
    trace->writer = trace->format->create(trace->out, trace->stream, text_string(&title));
    return text_finish(&title) && trace->writer;
}

static void trace_finish(struct trace *trace)
{
    if (trace->writer)
        trace->format->destroy(trace->writer);
    for (size_t i = 0; i < trace->groups.count; i++) {
        struct track_group *group = &trace->groups.items[i];
        text_finish(&group->name);
        lanes_finish(&group->lanes);
        array_finish(&group->tracks);
    }
    array_finish(&trace->groups);
    hash_index_finish(&trace->thread_groups);
    trace_check_memory(trace, call_walk_finish(&trace->calls));
    memory_free(trace->args);
    array_finish(&trace->command_buffers);
    array_finish(&trace->presents);
}

void trace_write(const struct trace_format *format, struct input *input, struct text *out)
{
    struct trace trace = {.format = format, .out = out, .stream = input->stream};
    trace_check_memory(&trace, trace_start(&trace));

    const struct scope_frame *frame;
    while (out->error == 0 && (frame = input_next(input))) {
        for (size_t i = frame->first_part ? 1 : 0; i < frame->scope_count && out->error == 0; i++)
            trace_write_scope(&trace, frame, &frame->scopes[i]);
        trace_write_calls(&trace, frame);
        trace_write_thread_calls(&trace, frame);
        if (frame->last_part)
            trace_write_frame(&trace, frame);
    }
    trace_write_thread_calls(&trace, NULL);
    if (trace.untimed_scopes > 0 && out->error == 0) {
        log_warn("scopes without times are not in the trace (%" PRIu64 "); csv and jsonl have them",
                 trace.untimed_scopes);
    }
    trace_finish(&trace);
}
