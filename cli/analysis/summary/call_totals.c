#include "cli/analysis/summary/call_totals.h"

/* docs/frame-pace.md lists this threshold. */
#define NOTABLE_SHARE_MIN 0.01

bool call_totals_read(struct summary *summary, const struct scope_stream *stream,
                      struct interval span)
{
    struct call_reader *reader = scope_stream_create_call_reader(stream);
    if (!reader)
        return false;
    struct call_totals *totals = &summary->vulkan_calls;
    uint64_t first_ns = UINT64_MAX;
    for (const struct call *call;
         (call = call_reader_next(reader)) && call->end_ns <= span.end_ns;) {
        if (call->end_ns <= span.begin_ns)
            continue;
        call_amounts_add(&totals->by_type[call->type], &call->amounts);
        first_ns = call->begin_ns < first_ns ? call->begin_ns : first_ns;
        totals->elapsed_ns = call->end_ns - first_ns;
    }
    bool has_memory = !call_reader_is_out_of_memory(reader);
    call_reader_destroy(reader);
    return has_memory;
}

bool call_totals_is_notable(const struct summary *summary, enum call_type type)
{
    const struct call_amounts *amounts = &summary->vulkan_calls.by_type[type];
    enum call_class class = call_type_class(type);
    /* Only the long submits are known, so their total would mislead. */
    if (amounts->calls == 0 || call_class_is_wait(class) || class == CALL_CLASS_SUBMIT)
        return false;
    return class == CALL_CLASS_HOST_COPY ||
           (double)amounts->busy_ns >= NOTABLE_SHARE_MIN * (double)summary->vulkan_calls.elapsed_ns;
}
