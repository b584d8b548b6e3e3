#include "layer/worker/unfinished_work.h"

#include "common/format/writer.h"
#include "layer/submit/queue.h"

#define EVENTS_PER_CMDBUF 3

/* Without memory for its events the record is left out, and the reader says so. */
static void write_stand_in(const struct execution *execution, struct capture_writer *writer)
{
    struct record record = execution->record;
    record.restates_labels = false;
    record.event_count = EVENTS_PER_CMDBUF * execution->cmdbufs.count;
    struct event *events = memory_alloc(record.event_count, sizeof(*events)), *event = events;
    if (!events)
        return;
    for (size_t i = 0; i < execution->cmdbufs.count; i++) {
        const struct submitted_cmdbuf *submitted = &execution->cmdbufs.items[i];
        *event++ = (struct event){.type = EVENT_BEGIN,
                                  .kind = SCOPE_COMMAND_BUFFER,
                                  .flags = SCOPE_INCOMPLETE,
                                  .edge = {.name = submitted->name, .object = submitted->object}};
        *event++ = (struct event){
            .type = EVENT_SEGMENT, .flags = SCOPE_INCOMPLETE, .segment.missing = BUILTIN_ALL};
        *event++ = (struct event){
            .type = EVENT_END, .kind = SCOPE_COMMAND_BUFFER, .flags = SCOPE_INCOMPLETE};
    }
    record.events = events;
    capture_writer_record(writer, &record);
    memory_free(events);
}

void unfinished_work_write(struct queue *queue, struct capture_writer *writer,
                           const struct capture_excerpt *excerpt)
{
    queue_receive(queue);
    for (const struct execution *execution = queue->oldest; execution;
         execution = execution->next) {
        uint64_t sequence = execution->record.sequence;
        if (execution->captured && sequence >= excerpt->first_sequence &&
            sequence < excerpt->end_sequence)
            write_stand_in(execution, writer);
    }
}
