/*
 * Carries what the program does with allocations, buffers and images from its threads to the
 * worker, which keeps the table of them (memory_table.h).
 *
 * A thread pushes an event onto a list with one atomic operation. No worker runs before the first
 * submit, so until then the thread that finds the list long moves it into the table, unless another
 * is doing that already. Nobody waits, and the log holds little more than the objects that live.
 *
 * Any thread may call, except where a function says otherwise.
 */
#pragma once

#include "common/model/events.h"
#include "layer/device/frames.h"
#include "layer/device/memory_table.h"

struct memory_log {
    const struct frames *frames;
    /* Resources add nothing to this, and imported memory belongs to whoever allocated it. */
    _Atomic uint64_t allocated_bytes;
    atomic_bool lacks_allocation;

    _Atomic(struct memory_event *) newest;
    atomic_size_t event_count;
    _Atomic uint64_t captured_ns; /* when the latest captured call on a queue began */
    _Atomic uint64_t stopped_ns;  /* see struct memory_losses */
    atomic_bool has_worker;
    atomic_bool is_table_taken;
    struct memory_table table;
};

void memory_log_init(struct memory_log *log, const struct frames *frames);
/* No thread may be using the log. */
void memory_log_finish(struct memory_log *log);

/* If not, the functions that report an event do nothing. */
static inline bool memory_log_is_on(const struct memory_log *log)
{
    return log->frames->enabled && !atomic_load_explicit(&log->stopped_ns, memory_order_relaxed);
}

/* Call it once the driver has made the object. An allocation needs its id, and a resource not. */
void memory_log_create(struct memory_log *log, uint64_t handle, const struct memory_object *object);
/* Tells that there was no room to remember an allocation, so no total is known from now on. */
void memory_log_lose_allocation(struct memory_log *log);
void memory_log_bind(struct memory_log *log, enum capture_object_type type, uint64_t handle,
                     struct memory_binding binding);
/* Tells that an allocation backs a sparse resource. */
void memory_log_bind_sparse(struct memory_log *log, uint64_t memory);
/* NULL or an empty text takes the name away. */
void memory_log_name(struct memory_log *log, enum capture_object_type type, uint64_t handle,
                     const char *name);
/* Call it before the driver destroys the handle, which another thread may then get at once. */
void memory_log_destroy(struct memory_log *log, enum capture_object_type type, uint64_t handle);

/* For each call on a queue. A captured one has its record passed, to note what is allocated. */
void memory_log_note_queue_call(struct memory_log *log, bool has_work, struct record *captured);

/* Brings the table up to date, and returns it. NULL if another thread has it at this moment. */
struct memory_table *memory_log_take_table(struct memory_log *log);
void memory_log_return_table(struct memory_log *log);
