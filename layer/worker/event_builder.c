#include "layer/worker/event_builder.h"

#include <string.h>

#include "common/counters/shader_counters.h"
#include "layer/device/device.h"
#include "layer/record/host_read.h"
#include "layer/submit/queue.h"
#include "layer/worker/shader_objects.h"

/* The flags of a segment of which not even the number of commands is known. */
#define UNKNOWN_WORK (SCOPE_DROPPED | SCOPE_INCOMPLETE)

/* These stand in for an execution's events when there is no memory for them. */
static const struct event dropped_events[] = {
    {.type = EVENT_BEGIN,
     .kind = SCOPE_COMMAND_BUFFER,
     .flags = SCOPE_DROPPED,
     .edge.name = SCOPE_NAME_OF_COMMAND_BUFFER},
    {.type = EVENT_SEGMENT, .flags = UNKNOWN_WORK, .segment.missing = BUILTIN_ALL},
    {.type = EVENT_END, .kind = SCOPE_COMMAND_BUFFER, .flags = SCOPE_DROPPED},
};

struct event_builder {
    struct event_buffer *buffer;
    struct queue *queue;
    struct timeline_span *span;
    const uint64_t *copied, *host_read; /* the two sources of results; NULL if lost */
    uint32_t shown_kinds;
    struct capture_writer *writer; /* NULL if the execution is not captured */
    const struct pipeline_use *last_pipeline;
    uint64_t first_use_ns; /* see shader_objects_write() */

    uint64_t now;          /* the latest timestamp, if no work came after it */
    size_t first_open;     /* the edges from this index on are waiting for the next timestamp */
    uint32_t why_untimed;  /* a reason that holds for the whole current command buffer */
    uint32_t absent_since; /* why the latest timestamp has no value */
    bool hides_times;
    size_t after_twin; /* the index of the first event after the latest work of a twin, or 0 */

    bool at_draw;      /* the latest edge was that of a draw */
    uint64_t *queries; /* of the record */
    uint64_t end_ns;   /* the latest time so far */

    /* The query results of the next segment. */
    const uint64_t *values;

    const struct hardware_set *hardware;
    const struct shader_set *shaders;
    uint64_t *shader_values;
    uint32_t lost_builtins, lost_flags;
    /* Its counts other than draws and dispatches. */
    uint64_t cpu_counts[CPU_COUNTER_COUNT];
    uint32_t missing_cpu_counters;
};

/* One execution of a recording. */
struct recording_results {
    const struct recording *recording;
    uint64_t offset;
    uint32_t why_lost;  /* why it has no results */
    uint32_t flags;     /* for its segments */
    bool is_plain_copy; /* none of its timestamps, queries and twins ran */
};

void event_buffer_finish(struct event_buffer *buffer)
{
    array_finish(&buffer->events);
    array_finish(&buffer->values);
    pipeline_objects_finish(&buffer->pipelines);
    shader_tallies_finish(&buffer->shaders);
}

static const uint64_t *results_at(const struct event_builder *b,
                                  const struct recording_results *source,
                                  struct result_location location)
{
    const struct slot_range *range = &source->recording->ranges.items[location.range];
    const uint64_t *all = range->source->host_read ? b->host_read : b->copied;
    if (source->why_lost || !all)
        return NULL;
    return all + source->offset + range->offset + (uint64_t)location.index * range->source->values;
}

static bool lacks_time(const struct event *event)
{
    return event->type != EVENT_SEGMENT && event->edge.time_ns == EVENT_TIME_ABSENT;
}

static void add_work(struct event_builder *b)
{
    struct event *events = b->buffer->events.items;
    for (size_t i = b->first_open; i < b->buffer->events.count; i++) {
        if (lacks_time(&events[i]) && (b->why_untimed || !events[i].flags))
            events[i].flags = b->why_untimed ? b->why_untimed : SCOPE_SUSPENDED;
    }
    b->first_open = b->buffer->events.count;
    b->now = EVENT_TIME_ABSENT;
}

static void add_timestamp(struct event_builder *b, const struct recording_results *source,
                          struct result_location location)
{
    /* An edge with no work between it and a timestamp outside the copy still has a time. */
    if (source->is_plain_copy) {
        b->absent_since = source->why_lost;
        return;
    }
    const uint64_t *ticks = results_at(b, source, location);
    uint64_t time = ticks ? timeline_convert(b->span, *ticks) : EVENT_TIME_ABSENT;
    b->queries[b->at_draw ? QUERY_DRAW_TIMESTAMP : QUERY_TIMESTAMP]++;
    b->end_ns = time > b->end_ns ? time : b->end_ns;
    if (time == EVENT_TIME_ABSENT || b->hides_times) {
        uint32_t outer = b->why_untimed;
        b->why_untimed = b->hides_times ? SCOPE_OTHER_PASS
                         : !ticks       ? (source->why_lost ? source->why_lost : SCOPE_DROPPED)
                         : b->span->flags & SCOPE_WRAPPED ? SCOPE_WRAPPED
                                                          : SCOPE_REVERSED;
        add_work(b);
        b->absent_since = b->why_untimed;
        b->why_untimed = outer;
        return;
    }
    struct event *events = b->buffer->events.items;
    for (size_t i = b->first_open; i < b->buffer->events.count; i++) {
        if (lacks_time(&events[i])) {
            events[i].edge.time_ns = time;
            events[i].flags = 0;
        }
    }
    b->first_open = b->buffer->events.count;
    b->now = time;
    b->absent_since = 0;
}

static bool is_shown(struct event_builder *b, const struct op *op)
{
    if (op->type == OP_MARK)
        return true;
    if (!(b->shown_kinds >> op->kind & 1))
        return false;
    if (op->kind != SCOPE_LABEL)
        return true;
    uint32_t *depth = &b->queue->label_depths[op->stack];
    if (op->type == OP_END)
        return *depth > 0 && (*depth)-- <= SCOPE_LABEL_DEPTH_MAX;
    if (*depth == SCOPE_LABEL_DEPTH_MAX)
        log_warn_once("labels nest more than %d deep; the deeper ones get no scope",
                      SCOPE_LABEL_DEPTH_MAX);
    return ++*depth <= SCOPE_LABEL_DEPTH_MAX;
}

static void add_pipeline(struct event_builder *b, struct event *event,
                         const struct pipeline_use *pipeline)
{
    event->edge.pipeline = pipeline_use_name(pipeline);
    event->edge.object = pipeline->object;
    if (pipeline != b->last_pipeline && pipeline->object && b->writer)
        pipeline_objects_write(&b->buffer->pipelines, b->writer, pipeline);
    b->last_pipeline = pipeline;
}

/* Whether the scope that `end`, the latest event, closes was open while a twin ran. */
static bool holds_twin(const struct event_builder *b, const struct event *end)
{
    const struct event *first = &b->buffer->events.items[b->after_twin];
    uint32_t depth = 1;
    for (const struct event *event = end; depth > 0 && event-- > first;) {
        if (event->type == EVENT_SEGMENT || event->kind != end->kind ||
            event->edge.key != end->edge.key)
            continue;
        depth += event->type == EVENT_END;
        depth -= event->type == EVENT_BEGIN;
    }
    return depth > 0;
}

/* The API may time one part of a command buffer, and count in another. */
static void hide_time_of_twin(struct event_builder *b, struct event *end)
{
    if (!holds_twin(b, end))
        return;
    uint64_t now = b->now;
    end->edge.time_ns = EVENT_TIME_ABSENT;
    end->flags = SCOPE_OTHER_PASS;
    add_work(b);
    b->now = now;
}

static struct event *add_edge(struct event_builder *b, const struct op *op)
{
    b->at_draw = op->kind == SCOPE_DRAW;
    if (!is_shown(b, op))
        return NULL;
    struct event *event = &b->buffer->events.items[b->buffer->events.count++];
    *event = (struct event){
        .type = op->type == OP_BEGIN ? EVENT_BEGIN
                : op->type == OP_END ? EVENT_END
                                     : EVENT_MARK,
        .kind = op->kind,
        .flags = b->now == EVENT_TIME_ABSENT ? op->flags | b->absent_since : 0,
        .edge = {.time_ns = b->now, .key = op->stack, .name = op->edge.name},
    };
    if (op->kind == SCOPE_RENDER_PASS || op->kind == SCOPE_SUBPASS) {
        event->edge.facts = op->edge.render_pass ? &op->edge.render_pass->facts : NULL;
        event->edge.object = op->edge.render_pass ? op->edge.render_pass->object : 0;
    } else if (op->kind == SCOPE_COMMAND_BUFFER || op->kind == SCOPE_SECONDARY) {
        event->edge.object = op->edge.object;
    } else if (op->kind == SCOPE_SAMPLE) {
        event->edge.owner = op->edge.owner;
        event->edge.key = POINTER_KEY(op->edge.owner);
    } else if (op->edge.pipeline) {
        add_pipeline(b, event, op->edge.pipeline);
    }
    if (b->after_twin && op->type == OP_END && !b->hides_times)
        hide_time_of_twin(b, event);
    return event;
}

/* Returns room for further values of the next segment. */
static uint64_t *add_values(struct event_builder *b, uint32_t count)
{
    uint64_t *values = b->buffer->values.items + b->buffer->values.count;
    if (!b->values)
        b->values = values;
    b->buffer->values.count += count;
    return values;
}

static void add_invocations(struct event_builder *b, const struct recording_results *source,
                            uint64_t invocations)
{
    /* The flag means a secondary that runs under a condition which it did not declare. */
    if (source->why_lost || (source->flags & SCOPE_CONDITIONAL)) {
        b->lost_builtins |= BUILTIN_COMPUTE;
        b->lost_flags |= source->why_lost ? source->why_lost : SCOPE_UNSUPPORTED;
        return;
    }
    *add_values(b, 1) = invocations;
}

static void add_query(struct event_builder *b, const struct recording_results *source,
                      struct result_location location)
{
    const struct slot_source *kind = source->recording->ranges.items[location.range].source;
    const uint64_t *results = results_at(b, source, location);
    b->queries[b->at_draw ? QUERY_DRAW_COUNTERS : QUERY_COUNTERS] += !source->is_plain_copy;
    if (!results) {
        b->lost_builtins |= kind->builtins;
        b->lost_flags |= source->why_lost ? source->why_lost : SCOPE_DROPPED;
        return;
    }
    if (kind->hardware.count)
        b->hardware = &kind->hardware;
    uint64_t *values = add_values(b, kind->values);
    for (uint32_t i = 0; i < kind->values; i++)
        values[i] = results[i];
    for (uint32_t view = 1; view < location.count; view++) {
        for (uint32_t i = 0; i < kind->values; i++)
            values[i] += results[view * kind->values + i];
    }
}

static void add_shaders(struct event_builder *b, const struct op *op)
{
    b->shaders = op->shaders.set;
    /* A segment has one set, and a transfer may have that of the hardware counters. */
    if (op->shaders.has_counts && !b->hardware) {
        b->hardware = shader_counter_set();
        b->shader_values = add_values(b, SHADER_COUNTER_COUNT);
        memset(b->shader_values, 0, SHADER_COUNTER_COUNT * sizeof(uint64_t));
    }
}

static void add_shader_read(struct event_builder *b, const struct recording_results *source,
                            const struct shader_read *read)
{
    uint32_t why_lost = source->why_lost ? source->why_lost : b->copied ? 0 : SCOPE_DROPPED;
    shader_tallies_add_read(&b->buffer->shaders, read->shader,
                            why_lost ? NULL : b->copied + source->offset + read->offset, why_lost);
}

static void add_segment(struct event_builder *b, const struct op *op, uint32_t flags)
{
    add_work(b);
    struct event *event = &b->buffer->events.items[b->buffer->events.count++];
    event->type = EVENT_SEGMENT;
    event->kind = 0;
    event->flags = flags | b->lost_flags;
    event->segment = (struct event_segment){
        .missing_cpu_counters = b->missing_cpu_counters,
        .measured = op->segment.measured & ~b->lost_builtins,
        .missing = op->segment.missing | b->lost_builtins,
        .hardware = b->hardware,
        .values = b->values,
    };
    memcpy(event->segment.cpu_counts, b->cpu_counts, sizeof(b->cpu_counts));
    event->segment.cpu_counts[CPU_DRAWS] = op->segment.draws;
    event->segment.cpu_counts[CPU_DISPATCHES] = op->segment.dispatches;
    memset(b->cpu_counts, 0, sizeof(b->cpu_counts));
    if (b->shaders)
        shader_tallies_add_segment(&b->buffer->shaders, b->shaders, event, b->shader_values);
    if (b->shaders || b->buffer->shaders.why_lost)
        b->after_twin = b->buffer->events.count;
    b->first_open = b->buffer->events.count;
    b->values = b->shader_values = NULL;
    b->shaders = NULL;
    b->hardware = NULL;
    b->lost_builtins = b->lost_flags = b->missing_cpu_counters = b->absent_since = 0;
}

static void follow(struct event_builder *b, const struct recording_results *source);

static void follow_child(struct event_builder *b, const struct recording_results *parent,
                         const struct op *op)
{
    const struct child *child = &parent->recording->children[op->child];
    uint32_t why_mixed = child->recording->has_mixed_results ? SCOPE_SIMULTANEOUS_USE : 0;
    follow(b, &(struct recording_results){child->recording, parent->offset + child->offset,
                                          parent->why_lost | child->why_lost | why_mixed,
                                          parent->flags | op->flags,
                                          parent->is_plain_copy || child->is_plain_copy});
}

/* `repetition` is 0 for an operation in its own place, and counts from 1 within an OP_REPEAT. */
static void follow_op(struct event_builder *b, const struct recording_results *source,
                      const struct op *op, uint32_t repetition)
{
    struct result_location location = op->location;
    switch (op->type) {
    case OP_TIMESTAMP:
        location.index += repetition * location.count;
        add_timestamp(b, source, location);
        break;
    case OP_QUERY:
        location.index += repetition;
        add_query(b, source, location);
        break;
    case OP_INVOCATIONS:
        add_invocations(b, source, op->count);
        break;
    case OP_CPU_COUNT:
        b->cpu_counts[op->kind] = op->flags ? 0 : op->count;
        b->missing_cpu_counters |= (uint32_t)(op->flags != 0) << op->kind;
        b->lost_flags |= op->flags;
        break;
    case OP_BARRIERS:
        b->buffer->events.items[b->buffer->events.count++] =
            (struct event){.type = EVENT_SEGMENT, .segment.cpu_counts[CPU_BARRIERS] = op->count};
        break;
    case OP_GRID:
        if (is_shown(b, op))
            b->buffer->events.items[b->buffer->events.count - 1].edge.grid = op->grid;
        break;
    case OP_SHADERS:
        if (source->is_plain_copy && op->shaders.set)
            b->lost_flags |= source->why_lost;
        else
            add_shaders(b, op);
        break;
    case OP_READ_SHADER:
        b->after_twin = b->buffer->events.count;
        add_shader_read(b, source, &source->recording->shader_reads.items[op->count]);
        break;
    case OP_SEGMENT:
        /* An unknown command may run the twin that is bound. */
        if (source->recording->binds_twins)
            b->buffer->shaders.why_lost |= op->flags & SCOPE_UNKNOWN_COMMAND;
        add_segment(b, op, op->flags | source->flags);
        break;
    case OP_WORK:
        add_work(b);
        break;
    case OP_EXECUTE:
        follow_child(b, source, op);
        break;
    default:
        add_edge(b, op);
    }
}

/* Follows one of the commands that an OP_REPEAT stands for. The first operation begins its scope.
 */
static void follow_repetition(struct event_builder *b, const struct recording_results *source,
                              const struct op *repeat, uint32_t repetition)
{
    const struct op *ops = &source->recording->ops.items[repeat->repeat.first_op];
    struct op begin = ops[0];
    if (repeat->repeat.pipeline)
        begin.edge.pipeline = repeat->repeat.pipeline;
    add_edge(b, &begin);
    for (uint32_t i = 1; i < repeat->repeat_length; i++)
        follow_op(b, source, &ops[i], repetition);
}

static void follow(struct event_builder *b, const struct recording_results *source)
{
    const struct recording *recording = source->recording;
    if (recording->incomplete) {
        add_segment(b, &(struct op){.segment.missing = BUILTIN_ALL}, UNKNOWN_WORK);
        b->absent_since = SCOPE_DROPPED;
        b->buffer->shaders.why_lost |= recording->binds_twins ? SCOPE_DROPPED : 0;
        return;
    }
    for (const struct shader_set *set = recording->shader_sets; set && b->writer; set = set->next)
        shader_objects_write(&b->buffer->pipelines, b->writer, set, b->first_use_ns);
    const struct op *ops = recording->ops.items;
    uint32_t repeated_op = 0, repetition = 0;
    for (size_t index = 0; index < recording->ops.count; index++) {
        const struct op *op = &ops[index];
        if (op->type != OP_REPEAT) {
            follow_op(b, source, op, 0);
            continue;
        }
        if (op->repeat.first_op != repeated_op)
            repetition = 0;
        repeated_op = op->repeat.first_op;
        for (uint32_t i = 0; i < op->repeat.times; i++)
            follow_repetition(b, source, op, ++repetition);
    }
}

static void follow_cmdbuf(struct event_builder *b, const struct execution *execution,
                          const struct submitted_cmdbuf *submitted)
{
    const struct recording_results layer_results = {.recording = execution->layer_recording,
                                                    .why_lost = submitted->why_lost};
    b->why_untimed =
        submitted->why_lost | (b->queue->family->has_timestamps ? 0 : SCOPE_NO_TIMESTAMPS);
    if (submitted->starts_group)
        add_work(b);
    if (submitted->follows_boundary)
        add_edge(b, &(struct op){.type = OP_MARK, .stack = MARK_FRAME_BOUNDARY, .edge.name = ""});
    if (submitted->has_begin_timestamp)
        add_timestamp(b, &layer_results, submitted->begin_timestamp.location);
    /* Times are hidden only after the begin timestamp, because that also ends the previous command
     * buffer, which may belong to another counter pass. */
    b->hides_times = submitted->recording->in_untimed_counter_pass;
    if (b->hides_times) {
        b->why_untimed |= SCOPE_OTHER_PASS;
        add_work(b);
    }

    add_edge(b, &(struct op){.type = OP_BEGIN,
                             .kind = SCOPE_COMMAND_BUFFER,
                             .edge.name = submitted->name,
                             .edge.object = submitted->object});
    follow(b, &(struct recording_results){submitted->recording, submitted->offset,
                                          submitted->why_lost, 0, false});
    add_edge(b, &(struct op){.type = OP_END, .kind = SCOPE_COMMAND_BUFFER});
    if (submitted->has_end_timestamp)
        add_timestamp(b, &layer_results, submitted->end_timestamp.location);
    if (submitted->ends_group || b->hides_times)
        add_work(b);
    b->hides_times = false;
}

/*
 * Adds the queue labels and the restated labels. They take their times from the work inside them.
 */
static void follow_labels(struct event_builder *b, const struct execution *execution)
{
    for (int stack = 0; execution->record.restates_labels && stack < LABEL_STACK_COUNT; stack++)
        b->queue->label_depths[stack] = 0;
    b->now = EVENT_TIME_OF_CONTENTS;
    for (size_t i = 0; i < execution->layer_recording->ops.count; i++) {
        const struct op *op = &execution->layer_recording->ops.items[i];
        struct event *event = add_edge(b, op);
        if (event)
            event->flags = op->flags;
    }
    add_work(b);
}

/* The last injected command buffer has read the shaders that no other one could. */
static void end_shader_counts(struct event_builder *b, struct execution *execution)
{
    const struct recording_results source = {.recording = execution->layer_recording};
    for (size_t i = 0; execution->on_gpu && i < source.recording->shader_reads.count; i++)
        add_shader_read(b, &source, &source.recording->shader_reads.items[i]);
    shader_tallies_end(&b->buffer->shaders, &execution->record,
                       b->queue->family->device->lost ? SCOPE_DEVICE_LOST : SCOPE_DROPPED);
}

static uint32_t kinds_to_show(const struct settings *settings)
{
    if (settings->detail != DETAIL_SUBMIT)
        return UINT32_MAX;
    return 1U << SCOPE_COMMAND_BUFFER | 1U << SCOPE_SAMPLE |
           (settings->frame_end_label[0] ? 1U << SCOPE_LABEL : 0);
}

static bool make_room(struct event_buffer *buffer, const struct execution *execution)
{
    uint64_t events = execution->layer_recording->ops.count;
    uint64_t values = 0;
    for (size_t i = 0; i < execution->cmdbufs.count; i++) {
        const struct recording *recording = execution->cmdbufs.items[i].recording;
        events += recording->total_ops + 3;
        /* An OP_INVOCATIONS has a value but no result, and its OP_SEGMENT follows it. */
        values += recording->result_count + recording->total_ops / 2 +
                  recording->counted_segments * SHADER_COUNTER_COUNT;
    }
    buffer->events.count = buffer->values.count = 0;
    return events + values < SIZE_MAX / 2 && array_reserve(&buffer->events, (size_t)events) &&
           array_reserve(&buffer->values, (size_t)values);
}

void event_builder_run(struct event_buffer *buffer, struct queue *queue,
                       struct execution *execution, struct timeline_span *span,
                       struct capture_writer *writer)
{
    struct device *device = queue->family->device;
    struct record *record = &execution->record;
    buffer->has_skipped_work |= record->skipped.has_work;
    if (!make_room(buffer, execution)) {
        device_drop_sample(device);
        record->events = dropped_events;
        record->event_count = execution->cmdbufs.count ? ARRAY_LENGTH(dropped_events) : 0;
        return;
    }

    struct event_builder b = {
        .buffer = buffer,
        .queue = queue,
        .span = span,
        .writer = execution->captured ? writer : NULL,
        .first_use_ns = buffer->has_skipped_work ? 0 : record->cpu_begin_ns,
        .shown_kinds = kinds_to_show(device->settings),
        .queries = record->queries,
    };
    /* The API's formulas need the render area. It removes these events again if the capture should
     * not have them. */
    if (execution->has_samples)
        b.shown_kinds |= 1U << SCOPE_RENDER_PASS | 1U << SCOPE_SUBPASS;
    if (execution->on_gpu) {
        b.copied = execution->results.chunk ? ring_read(&queue->ring, &execution->results) : NULL;
        b.host_read = execution->host_results ? host_read_finish(execution->host_results) : NULL;
        if (execution->is_polled)
            b.copied = b.host_read;
        if (execution->results.chunk && b.copied &&
            b.copied[execution->result_count] != execution->sentinel) {
            device_check(device, VK_ERROR_DEVICE_LOST);
            execution_mark_lost(execution);
        } else if ((execution->results.chunk && !b.copied) ||
                   (execution->host_results && !b.host_read)) {
            device_drop_sample(device);
        }
    }
    shared_shaders_leave(&execution->shader_user);
    shader_tallies_begin(&buffer->shaders, execution->layer_recording);
    follow_labels(&b, execution);
    for (size_t i = 0; i < execution->cmdbufs.count; i++)
        follow_cmdbuf(&b, execution, &execution->cmdbufs.items[i]);
    end_shader_counts(&b, execution);
    if (execution->captured && b.end_ns > record->cpu_begin_ns)
        frames_note_latency(&device->frames, b.end_ns - record->cpu_begin_ns);

    record->events = buffer->events.items;
    record->event_count = buffer->events.count;
    record->flags = span->flags & SCOPE_APPROXIMATE;
}
