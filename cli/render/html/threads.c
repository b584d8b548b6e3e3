#include "cli/render/html/threads.h"

#include "cli/render/call_fields.h"

/* docs/html-report.md lists this limit. */
#define CALLS_MAX 4096

/* The least length, as a power of two, that leaves at most CALLS_MAX calls; 0 if all fit. */
static uint64_t least_kept_length(const struct call_list *calls)
{
    for (uint64_t least = 0;; least = least ? 2 * least : 1) {
        size_t count = 0;
        for (size_t i = 0; i < calls->count; i++)
            count += calls->items[i].amounts.busy_ns >= least;
        if (count <= CALLS_MAX || least > UINT64_MAX / 2)
            return least;
    }
}

/* Writes `[thread, its name, call, class, start, duration, fields]`. */
static void put_call(struct json_writer *json, struct call_walk *walk, const struct call *call,
                     uint64_t origin_ns)
{
    const struct call_field *fields = walk->fields;
    call_walk_describe(walk, call);
    json_begin_array(json, NULL);
    json_put_unsigned(json, NULL, call->thread);
    json_put_string(json, NULL, scope_stream_thread_name(walk->stream, call->thread));
    json_put_string(json, NULL, fields[CALL_FIELD_CALL].text);
    json_put_string(json, NULL, fields[CALL_FIELD_CLASS].text);
    json_put_signed(json, NULL, (int64_t)(call->begin_ns - origin_ns));
    json_put_unsigned(json, NULL, call->end_ns - call->begin_ns);
    json_begin_object(json, NULL);
    for (enum call_field_id id = CALL_FIELD_CALLS; id < CALL_FIELD_COUNT; id++) {
        if (fields[id].has_number)
            json_put_unsigned(json, call_field_names[id], fields[id].number);
        else if (fields[id].text && (id != CALL_FIELD_RESULT || call->result != 0))
            json_put_string(json, call_field_names[id], fields[id].text);
    }
    json_end(json);
    json_end(json);
}

void html_put_threads(struct json_writer *json, const struct scope_stream *stream,
                      const struct scope_frame *frame, uint64_t origin_ns)
{
    const struct call_list *calls = &frame->cpu_calls;
    if (calls->begin_ns && calls->end_ns >= calls->begin_ns)
        json_put_signed(json, "begin", (int64_t)(calls->begin_ns - origin_ns));
    if (!calls->is_complete && calls->begin_ns && scope_stream_info(stream)->keeps_calls)
        json_put_bool(json, "lacksCalls", true);
    if (calls->count == 0)
        return;

    struct call_walk walk = {.stream = stream};
    uint64_t least = least_kept_length(calls), omitted = 0;
    json_put_unsigned(json, "renderThread", frame->render_thread);
    json_begin_array(json, "threadCalls");
    for (size_t i = 0; i < calls->count; i++) {
        if (calls->items[i].amounts.busy_ns >= least)
            put_call(json, &walk, &calls->items[i], origin_ns);
        else
            omitted++;
    }
    json_end(json);
    json_put_unsigned(json, "omittedCalls", omitted);
}
