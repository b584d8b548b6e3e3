#include "layer/api/collect.h"

#include "layer/api/cmd_binding.h"
#include "layer/api/sample_result.h"
#include "layer/api/submission.h"
#include "layer/submit/queue.h"
#include "layer/worker/event_builder.h"

/* A range that has begun and not yet ended, and the result that it is being summed into. */
struct open_result {
    const struct sample_range *range;
    const struct pending_result *pending;
    struct sample_result *result;
};

/* The state of one walk over a submit's events. */
struct collect_state {
    struct collect_scratch *scratch;
    struct submission *submission; /* NULL if it could not be allocated */
    /* The executions whose ranges have not all begun yet, in execution order. */
    struct binding_execution *unread;
    const struct target_facts *facts; /* of the current render pass, or NULL */
    bool is_captured;
};

static void prepare_executions(struct collect_state *state)
{
    for (size_t i = state->submission->executions.count; i-- > 0;) {
        struct binding_execution *execution = state->submission->executions.items[i];
        if (execution->count == 0)
            continue;
        if (execution->is_kept && !execution->binding->has_released_names)
            execution->results =
                memory_alloc(execution->count, sample_result_size(execution->pending));
        execution->next_unread = state->unread;
        state->unread = execution;
    }
}

/*
 * Finds the execution that a beginning range belongs to. Executions of one binding never
 * interleave, so it is the first one of that binding that still has ranges to begin.
 */
static struct binding_execution *next_execution_of(struct collect_state *state,
                                                   const struct sample_range *range)
{
    struct binding_execution **link = &state->unread;
    while (*link && (*link)->binding != range->binding)
        link = &(*link)->next_unread;
    struct binding_execution *execution = *link;
    if (execution && ++execution->ranges_read == execution->count)
        *link = execution->next_unread;
    return execution;
}

/* Copies the name, since a tag's may be freed before the capture has it. */
static void name_event(struct collect_state *state, struct event *event,
                       const struct cmd_binding *binding, uint32_t id)
{
    const char *name = binding->frames && !binding->has_released_names
                           ? tag_table_name(binding->frames->tags, id)
                           : NULL;
    char text[24];
    if (!name)
        snprintf(text, sizeof(text), "%s %u", binding->frames ? "tag" : "sample", id);
    name = arena_copy_text(&state->scratch->names, name ? name : text, SCOPE_NAME_MAX);
    if (name)
        event->edge.name = name;
}

/* Sets a tag's depth, and whether it is inside itself, from the open tags of its frame and pass. */
static void set_tag_nesting(const struct collect_scratch *scratch, struct sample_result *result,
                            const struct pending_result *pending)
{
    for (size_t i = 0; pending->result_set->tags && i < scratch->open.count; i++) {
        const struct open_result *open = &scratch->open.items[i];
        if (open->pending->result_set == pending->result_set &&
            open->pending->pass == pending->pass) {
            result->depth += !open->result->is_frame;
            result->is_nested_repeat |= open->result->id == result->id;
        }
    }
}

static struct moment moment_of(const struct event *event)
{
    return (struct moment){event->edge.time_ns, event->flags};
}

static void begin_range(struct collect_state *state, struct event *event, size_t position)
{
    const struct sample_range *range = event->edge.owner;
    const struct binding_execution *execution = next_execution_of(state, range);
    const uint32_t *ids = execution && execution->pending ? execution->pending->ids : NULL;
    uint32_t id = ids ? ids[range->index] : range->id;
    if (state->is_captured && range->kind != RANGE_FRAME)
        name_event(state, event, range->binding, id);
    if (!execution || !execution->results)
        return;

    struct sample_result *result = sample_result_at(execution, range->index);
    result->serial = state->submission->serial;
    result->position = position;
    result->id = id;
    result->is_frame = range->kind == RANGE_FRAME;
    if (range->kind == RANGE_TAG) {
        tag_table_hold_key(range->binding->frames->tags, id);
        result->was_left_open = range->flags & SCOPE_CONTINUES;
    }
    /* If a sample continues inside a render pass, its earlier part has counted that pass's area. */
    result->has_facts = state->facts && !result->is_frame && !(range->flags & SCOPE_CONTINUED);
    if (result->has_facts)
        result->facts = formula_facts_of(state->facts);
    span_resume(&result->time, moment_of(event));
    set_tag_nesting(state->scratch, result, execution->pending);
    if (!array_push(&state->scratch->open, (struct open_result){range, execution->pending, result}))
        execution->pending->result_set->incomplete = true;
}

/* Searches all open ranges, because those of different sessions may overlap without nesting. */
static void end_range(struct collect_scratch *scratch, const struct event *event)
{
    for (size_t i = scratch->open.count; i-- > 0;) {
        struct open_result *open = &scratch->open.items[i];
        if (open->range == event->edge.owner) {
            span_pause(&open->result->time, moment_of(event));
            memmove(open, open + 1, (--scratch->open.count - i) * sizeof(*open));
            return;
        }
    }
}

static void add_segment(const struct collect_scratch *scratch, const struct event *event)
{
    for (size_t i = 0; i < scratch->open.count; i++) {
        const struct open_result *open = &scratch->open.items[i];
        segment_sum_add((struct segment_sum *)open->result->sum,
                        pending_result_layout(open->pending), event);
    }
}

static void update_render_pass(struct collect_state *state, const struct event *event)
{
    state->facts = event->type == EVENT_BEGIN ? event->edge.facts : NULL;
    if (!state->facts || event->kind != SCOPE_RENDER_PASS)
        return;
    struct formula_facts facts = formula_facts_of(state->facts);
    for (size_t i = 0; i < state->scratch->open.count; i++) {
        struct sample_result *result = state->scratch->open.items[i].result;
        sample_result_merge_facts(&result->facts, &result->has_facts, &facts);
    }
}

/* A submit lasts from the start of its first command buffer to the end of its last. */
static void update_submit_time(struct submission *submission, const struct event *event)
{
    if (event->type == EVENT_BEGIN && !submission->time.started)
        span_resume(&submission->time, moment_of(event));
    submission->time.end_ns = event->edge.time_ns;
}

/* Returns whether the event stays in the capture. */
static bool process_event(struct collect_state *state, struct event *event, size_t position,
                          bool keep_render_passes)
{
    if (event->type == EVENT_SEGMENT) {
        add_segment(state->scratch, event);
    } else if (event->type == EVENT_MARK) {
        return true;
    } else if (event->kind == SCOPE_SAMPLE) {
        const struct sample_range *range = event->edge.owner;
        if (sample_range_is_hidden(range))
            return false;
        if (event->type == EVENT_BEGIN)
            begin_range(state, event, position);
        else
            end_range(state->scratch, event);
        event->flags |=
            range->flags & (event->type == EVENT_BEGIN ? SCOPE_CONTINUED : SCOPE_CONTINUES);
        return range->kind != RANGE_FRAME;
    } else if (event->kind == SCOPE_RENDER_PASS || event->kind == SCOPE_SUBPASS) {
        update_render_pass(state, event);
        return keep_render_passes;
    } else if (event->kind == SCOPE_COMMAND_BUFFER && state->submission) {
        update_submit_time(state->submission, event);
    }
    return true;
}

/*
 * Removes the values that another queue may have overwritten in a secondary's query slots. The
 * API's results can wait until that is known, but the capture is written now.
 */
static void invalidate_secondary_events(struct event *events, size_t count)
{
    uint32_t depth = 0;
    for (struct event *event = events; event < events + count; event++) {
        bool is_secondary = event->type != EVENT_SEGMENT && event->kind == SCOPE_SECONDARY;
        depth += is_secondary && event->type == EVENT_BEGIN;
        if (depth && event->type == EVENT_SEGMENT) {
            event->segment.missing |= event->segment.measured;
            event->segment.measured = 0;
            event->segment.hardware = NULL;
        } else if (event->type != EVENT_SEGMENT && event->kind != SCOPE_COMMAND_BUFFER) {
            /* An edge outside a secondary may share a timestamp with one inside. */
            event->edge.time_ns = EVENT_TIME_ABSENT;
        } else {
            continue;
        }
        event->flags |= SCOPE_SIMULTANEOUS_USE;
        depth -= is_secondary && event->type == EVENT_END;
    }
}

static bool finish_submission(struct submission *submission)
{
    for (size_t i = 0; i < submission->executions.count; i++) {
        const struct binding_execution *execution = submission->executions.items[i];
        if (execution->is_kept && execution->count &&
            (!execution->results || execution->ranges_read < execution->count))
            execution->pending->result_set->incomplete = true;
        /* The program may not reset the command buffer for a long time. */
        if (execution->binding->is_one_time)
            cmd_binding_release_names(execution->binding);
    }
    submission->time.absent |= submission->time.end_ns == EVENT_TIME_ABSENT;
    submission->time.started = true;
    return submission_finish(submission);
}

void api_collect(struct device *device, struct execution *execution, struct event_buffer *buffer)
{
    struct collect_state state = {
        .scratch = &device->api->scratch,
        .submission = execution->submission,
        .is_captured = execution->captured,
    };
    execution->submission = NULL;
    state.scratch->open.count = 0;
    arena_clear(&state.scratch->names);
    if (state.submission)
        prepare_executions(&state);

    /* If building the events ran out of memory, this list is empty and the record points to other
     * events, which must be left alone. */
    struct event *events = buffer->events.items;
    bool keep_render_passes = device->settings->detail != DETAIL_SUBMIT;
    size_t kept = 0;
    for (size_t i = 0; i < buffer->events.count; i++) {
        if (process_event(&state, &events[i], i, keep_render_passes))
            events[kept++] = events[i];
    }
    if (execution->record.events == events)
        execution->record.event_count = kept;
    if (state.submission && finish_submission(state.submission))
        invalidate_secondary_events(events, kept);
}
