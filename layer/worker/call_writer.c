#include "layer/worker/call_writer.h"

#include <string.h>

#include "common/format/call_record.h"
#include "common/format/writer.h"
#include "layer/device/device.h"

/* Further threads of one lot get no name. */
#define NAMED_THREADS_MAX 64

struct lot {
    struct capture_writer *writer;
    uint32_t thread_count;
    uint32_t threads[NAMED_THREADS_MAX];
};

/* Each lot has the names again, because threads are renamed and a window may begin at any lot. */
static void name_thread(struct lot *lot, const struct call *call)
{
    for (uint32_t i = 0; i < lot->thread_count; i++) {
        if (lot->threads[i] == call->thread)
            return;
    }
    if (lot->thread_count == NAMED_THREADS_MAX)
        return;
    lot->threads[lot->thread_count++] = call->thread;
    char text[OS_THREAD_NAME_SIZE];
    os_thread_name(call->thread, text);
    const struct attribute name = {ATTRIBUTE_NAME, strlen(text), text};
    if (name.size)
        capture_writer_thread_record(lot->writer,
                                     &(struct thread_record){THREAD_RECORD_THREAD, call->thread,
                                                             call->end_ns, call->end_ns, 1, &name});
}

static void write_call(void *context, const struct call *call)
{
    struct lot *lot = context;
    if (!lot->writer)
        return;
    name_thread(lot, call);
    call_record_write(lot->writer, call);
}

bool call_writer_run(struct call_writer *state, struct device *device,
                     struct capture_writer *writer, bool has_records)
{
    uint64_t now = os_monotonic_ns();
    bool is_sampling = frames_are_sampled_now_or_next(&device->frames);
    bool keeps = is_sampling || state->was_sampling || has_records;
    state->was_sampling = is_sampling;
    struct lot lot = {.writer = keeps ? writer : NULL};
    bool has_all = call_log_take(&device->calls, write_call, &lot);

    uint64_t lost_ns = keeps ? device->calls.lost_ns : os_monotonic_ns();
    if (lost_ns > state->kept_from_ns)
        state->kept_from_ns = lost_ns;
    bool has_calls = lot.thread_count > 0;
    if (has_all && state->kept_from_ns < now && (has_calls || has_records)) {
        capture_writer_thread_record(writer,
                                     &(struct thread_record){.type = THREAD_RECORD_CALLS_KEPT,
                                                             .begin_ns = state->kept_from_ns,
                                                             .end_ns = now});
        state->kept_from_ns = now;
    }
    return has_calls;
}
