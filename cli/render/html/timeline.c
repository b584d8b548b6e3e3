#include "cli/render/html/timeline.h"

#include "cli/analysis/summary/shown_path.h"
#include "cli/render/html/threads.h"
#include "cli/render/view.h"

static bool timeline_is_full(const struct html_timeline *timeline)
{
    return timeline->scopes.text.length + timeline->calls.text.length >= TIMELINE_BYTES_MAX;
}

/* Times are written relative to this one, to save space. It counts from the start of the run. */
static uint64_t origin_of(const struct scope *frame)
{
    return scope_is_timed(frame) ? (uint64_t)frame->start_ns : 0;
}

/* Writes `[lane, depth, start, duration]`. */
static void timeline_write_place(struct html_timeline *timeline, struct json_writer *json,
                                 struct lanes *lanes, const struct scope *frame,
                                 struct lane_slice span, uint64_t parent)
{
    struct lane_place place;
    if (!lanes_place(lanes, span, parent, &place))
        timeline->failed = true;
    json_begin_array(json, NULL);
    json_put_unsigned(json, NULL, place.lane);
    json_put_unsigned(json, NULL, place.depth);
    json_put_signed(json, NULL, (int64_t)((uint64_t)span.begin - origin_of(frame)));
    json_put_unsigned(json, NULL, (uint64_t)span.end - (uint64_t)span.begin);
    json_end(json);
}

/* Formulas are evaluated here, for the kept frames only. The stream would do it for every frame. */
static void timeline_write_values(struct html_timeline *timeline, struct json_writer *json,
                                  const struct scope *scope)
{
    const struct summary *summary = timeline->summary;
    for (uint32_t column = 0; column < summary->measured_count; column++) {
        uint32_t source = timeline->sources[column];
        timeline->by_column[column].mean = view_value(timeline->columns, scope, source);
        view_put_json_value(json, NULL, timeline->columns, scope, source);
    }

    struct formula_facts facts = formula_facts_of(scope->facts.views ? &scope->facts : NULL);
    for (size_t column = summary->measured_count; column < summary->columns.count; column++) {
        const struct counter *counter = summary->columns.items[column].counter;
        double value =
            summary_evaluate(summary, counter, timeline->by_column, &facts, scope->flags);
        if (isfinite(value))
            text_rounded(json_begin_value(json, NULL), value);
        else
            json_put_null(json, NULL);
    }
}

/* Writes `[role, parent, name, calls]`, or null if the page shows exact paths. */
static void timeline_write_merged(const struct html_timeline *timeline, struct json_writer *json,
                                  const struct scope *frame, const struct scope *scope)
{
    const struct merged_place *merged = &scope->merged;
    if (timeline->summary->names != NAMES_MERGED || !merged->parent) {
        json_put_null(json, NULL);
        return;
    }
    json_begin_array(json, NULL);
    json_put_unsigned(json, NULL, merged->role);
    json_put_unsigned(json, NULL, merged->parent->id - frame->id);
    json_put_string(json, NULL,
                    merged->role == MERGED_NO_LEVEL ? scope_shown_name(scope).text
                                                    : scope_merged_name(scope));
    json_put_unsigned(json, NULL, shown_calls(scope));
    json_end(json);
}

static void timeline_add_scope(struct html_timeline *timeline, const struct scope *frame,
                               const struct scope *scope)
{
    struct json_writer *json = &timeline->scopes.json;
    json_begin_array(json, NULL);
    json_put_unsigned(json, NULL, scope->parent ? scope->parent->id - frame->id : 0);
    json_put_unsigned(json, NULL, scope->kind);
    json_put_unsigned(json, NULL, scope->flags);
    json_put_unsigned(json, NULL, scope->queue);
    json_put_unsigned(json, NULL, scope->ordinal);
    json_put_string(json, NULL, scope->name.text);
    enum path_names names = timeline->summary->names;
    json_put_string(json, NULL,
                    shown_is_pipeline_work(scope) ? shown_group_name(names, scope)
                                                  : shown_pipeline(names, scope).text);
    timeline_write_merged(timeline, json, frame, scope);
    if (scope->kind != SCOPE_FRAME && scope_is_timed(scope)) {
        struct lane_slice span = {scope->start_ns, scope->end_ns, scope->id};
        timeline_write_place(timeline, json, &timeline->queues.items[scope->queue], frame, span,
                             lanes_parent_of(scope));
    } else {
        json_put_null(json, NULL);
    }
    timeline_write_values(timeline, json, scope);
    json_end(json);
}

static void timeline_add_call(struct html_timeline *timeline, const struct scope *frame,
                              const struct scope_call *call)
{
    struct json_writer *json = &timeline->calls.json;
    json_begin_array(json, NULL);
    json_put_string(json, NULL, view_call_name(call));
    json_put_unsigned(json, NULL, call->queue);
    timeline_write_place(timeline, json, &timeline->call_lanes, frame, view_call_span(call), 0);
    json_end(json);
}

static void list_restart(struct timeline_list *list)
{
    list->text.length = 0;
    list->json = (struct json_writer){.out = &list->text};
    json_begin_array(&list->json, NULL);
}

/* Writes the list as a member of `json`, and empties it. Returns false if memory ran out. */
static bool list_flush(struct timeline_list *list, struct json_writer *json, const char *key)
{
    json_end(&list->json);
    text_add(json_begin_value(json, key), text_string(&list->text));
    list_restart(list);
    return list->text.error == 0;
}

static bool timeline_begin(struct html_timeline *timeline, const struct summary *summary,
                           const struct scope_stream *stream)
{
    list_restart(&timeline->scopes);
    list_restart(&timeline->calls);
    timeline->summary = summary;
    timeline->columns = scope_stream_columns(stream);
    timeline->sources = memory_alloc(summary->columns.count, sizeof(*timeline->sources));
    timeline->by_column = memory_alloc(summary->columns.count, sizeof(*timeline->by_column));
    if (!timeline->sources || !timeline->by_column)
        return false;
    for (uint32_t column = 0; column < summary->measured_count; column++) {
        const char *name = summary->columns.items[column].counter->definition.name;
        timeline->sources[column] = scope_stream_find_column(stream, name);
    }
    while (timeline->queues.count < scope_stream_info(stream)->queue_count) {
        if (!array_push(&timeline->queues, (struct lanes){0}))
            return false;
    }
    return true;
}

void html_timeline_add(struct html_timeline *timeline, const struct summary *summary,
                       const struct scope_stream *stream, const struct scope_frame *frame)
{
    if (!timeline->summary)
        timeline->failed = !timeline_begin(timeline, summary, stream);
    if (timeline->failed)
        return;

    if (frame->first_part) {
        timeline->line.length = 0;
        timeline->json = (struct json_writer){.out = &timeline->line};
        json_begin_object(&timeline->json, NULL);
        html_put_threads(&timeline->json, stream, frame,
                         scope_stream_info(stream)->start_ns + origin_of(frame->frame));
    }
    size_t added = 0;
    for (; added < frame->scope_count && !timeline_is_full(timeline); added++)
        timeline_add_scope(timeline, frame->frame, &frame->scopes[added]);
    timeline->omitted += frame->scope_count - added;
    for (size_t i = 0; i < frame->call_count && !timeline_is_full(timeline); i++) {
        if (!frame->calls[i].repeated)
            timeline_add_call(timeline, frame->frame, &frame->calls[i]);
    }
}

static void timeline_clear_lanes(struct html_timeline *timeline)
{
    for (size_t queue = 0; queue < timeline->queues.count; queue++)
        lanes_finish(&timeline->queues.items[queue]);
    lanes_finish(&timeline->call_lanes);
}

const char *html_timeline_end_frame(struct html_timeline *timeline)
{
    struct json_writer *json = &timeline->json;
    if (timeline->failed || !list_flush(&timeline->calls, json, "calls") ||
        !list_flush(&timeline->scopes, json, "scopes"))
        return NULL;
    json_put_unsigned(json, "omitted", timeline->omitted);
    json_end(json);

    timeline->omitted = 0;
    timeline_clear_lanes(timeline);
    return timeline->line.error ? NULL : text_string(&timeline->line);
}

void html_timeline_finish(struct html_timeline *timeline)
{
    timeline_clear_lanes(timeline);
    text_finish(&timeline->line);
    text_finish(&timeline->calls.text);
    text_finish(&timeline->scopes.text);
    array_finish(&timeline->queues);
    memory_free(timeline->sources);
    memory_free(timeline->by_column);
}
