#include "layer/device/memory_log.h"

#include <string.h>

#include "common/os/os.h"
#include "common/util/memory.h"
#include "common/util/peak.h"

/* Without a worker: how many events may wait, and how many objects that have ended (2 MiB). */
#define EVENTS_WITHOUT_WORKER 256
#define ENDED_WITHOUT_WORKER 8192
/* This many wait only if the worker is stalled, as by a pipe that nobody reads. */
#define EVENTS_MAX (1 << 20)

void memory_log_init(struct memory_log *log, const struct frames *frames)
{
    log->frames = frames;
    memory_table_init(&log->table);
}

void memory_log_finish(struct memory_log *log)
{
    memory_log_take_table(log);
    memory_table_finish(&log->table);
}

static struct memory_table *take_table(struct memory_log *log, size_t ended_max)
{
    if (atomic_exchange(&log->is_table_taken, true))
        return NULL;
    /* Whatever ended before this time is among the events that are taken next. */
    uint64_t captured_ns = log->captured_ns;
    struct memory_event *oldest = NULL, *next;
    size_t count = 0;
    for (struct memory_event *event = atomic_exchange(&log->newest, NULL); event; event = next) {
        next = event->next;
        event->next = oldest;
        oldest = event;
        count++;
    }
    struct memory_table *table = &log->table;
    for (struct memory_event *event = oldest; event; event = next) {
        next = event->next;
        memory_table_apply(table, event, ended_max);
    }
    log->event_count -= count;
    if (captured_ns > table->sampled_ns)
        table->sampled_ns = captured_ns;
    if (table->losses.stopped_ns)
        log->stopped_ns = table->losses.stopped_ns;
    else
        table->losses.stopped_ns = log->stopped_ns;
    return table;
}

struct memory_table *memory_log_take_table(struct memory_log *log)
{
    return take_table(log, SIZE_MAX);
}

void memory_log_return_table(struct memory_log *log)
{
    log->is_table_taken = false;
}

/* After one lost event the table could be wrong for good, so the log takes no more. */
static void stop(struct memory_log *log)
{
    atomic_compare_exchange_strong(&log->stopped_ns, &(uint64_t){0}, os_monotonic_ns());
}

/* The event is the start of a block of `size` bytes. Returns NULL if there is to be none. */
static void *new_event(struct memory_log *log, size_t size, enum memory_event_type type,
                       enum capture_object_type object_type, uint64_t handle)
{
    if (!handle || !memory_log_is_on(log))
        return NULL;
    struct memory_event *event = log->event_count < EVENTS_MAX ? memory_alloc(1, size) : NULL;
    if (!event) {
        stop(log);
        return NULL;
    }
    event->type = type;
    event->object_type = object_type;
    event->handle = handle;
    event->time_ns = os_monotonic_ns();
    event->sampled_ns =
        frames_are_sampled_now_or_next(log->frames) ? event->time_ns : log->captured_ns;
    return event;
}

/* Accepts NULL. */
static void push(struct memory_log *log, struct memory_event *event)
{
    if (!event)
        return;
    size_t count = ++log->event_count;
    event->next = log->newest;
    while (!atomic_compare_exchange_weak(&log->newest, &event->next, event)) {
    }
    if (count >= EVENTS_WITHOUT_WORKER && !log->has_worker && take_table(log, ENDED_WITHOUT_WORKER))
        memory_log_return_table(log);
}

void memory_log_create(struct memory_log *log, uint64_t handle, const struct memory_object *object)
{
    struct memory_entry *entry =
        new_event(log, sizeof(*entry), MEMORY_EVENT_CREATE, object->type, handle);
    if (entry) {
        entry->object = *object;
        push(log, &entry->event);
    }
}

void memory_log_lose_allocation(struct memory_log *log)
{
    log->lacks_allocation = true;
    stop(log);
}

void memory_log_bind(struct memory_log *log, enum capture_object_type type, uint64_t handle,
                     struct memory_binding binding)
{
    struct memory_event *event = new_event(log, sizeof(*event), MEMORY_EVENT_BIND, type, handle);
    if (event)
        event->binding = binding;
    push(log, event);
}

void memory_log_bind_sparse(struct memory_log *log, uint64_t memory)
{
    push(log, new_event(log, sizeof(struct memory_event), MEMORY_EVENT_BIND_SPARSE,
                        CAPTURE_OBJECT_MEMORY, memory));
}

void memory_log_name(struct memory_log *log, enum capture_object_type type, uint64_t handle,
                     const char *name)
{
    struct memory_event *event = new_event(log, sizeof(*event), MEMORY_EVENT_NAME, type, handle);
    size_t length = event && name ? strnlen(name, SCOPE_NAME_MAX) : 0;
    if (length > 0) {
        event->name = memory_alloc(length + 1, 1);
        if (event->name)
            memcpy(event->name, name, length);
        else
            stop(log);
    }
    push(log, event);
}

void memory_log_destroy(struct memory_log *log, enum capture_object_type type, uint64_t handle)
{
    push(log, new_event(log, sizeof(struct memory_event), MEMORY_EVENT_DESTROY, type, handle));
}

void memory_log_note_queue_call(struct memory_log *log, bool has_work, struct record *captured)
{
    if (has_work && !log->has_worker)
        log->has_worker = true;
    if (!captured)
        return;
    captured->device_memory_bytes = log->allocated_bytes;
    captured->has_memory = !log->lacks_allocation;
    peak_raise(&log->captured_ns, captured->cpu_begin_ns);
}
