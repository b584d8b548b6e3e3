/*
 * Carries the program's calls (common/model/calls.h) from its threads to the worker.
 *
 * The log has a fixed number of lanes, and a thread keeps to one of them. To add a call, it takes
 * the lane's calls out with one atomic exchange and puts them back. The worker takes them in the
 * same way. Whoever finds a lane taken goes on to the next, so nobody waits, and a thread that ends
 * leaves nothing to clean up.
 */
#pragma once

#include <stdatomic.h>

#include "common/model/calls.h"
#include "common/os/os.h"

#define CALL_LOG_LANES 64

struct call_chunk;

struct call_lane {
    _Atomic(struct call_chunk *) newest; /* or NULL, or a mark while a thread has taken them */
    _Atomic(struct call_chunk *) spare;
    char padding[64]; /* keeps lanes in different cache lines */
};

/* All zeros is a log that keeps nothing. */
struct call_log {
    atomic_bool enabled;
    _Atomic uint64_t period;  /* short calls are added up while this stays the same */
    atomic_uint chunk_count;  /* in all lanes */
    _Atomic uint64_t lost_ns; /* when the latest call returned that there was no room for */
    struct call_lane lanes[CALL_LOG_LANES];
};

/* No thread may be using the log. */
void call_log_finish(struct call_log *log);

/* Call it just before the driver's function. */
static inline struct call call_begin(enum call_type type)
{
    /* Set by members, since zeroing all at once compiles to a string instruction of some 20 ns. */
    struct call call;
    call.type = type;
    call.object = 0;
    call.amounts = (struct call_amounts){0};
    call.begin_ns = os_monotonic_ns();
    return call;
}

/* For a hook that does work of its own after the driver's, which is then not part of `busy_ns`. */
static inline void call_leave_driver(struct call *call)
{
    call->amounts.busy_ns = os_monotonic_ns() - call->begin_ns;
}

static inline void call_set_bytes(struct call *call, uint64_t bytes)
{
    call->amounts.bytes = bytes;
    call->amounts.sized_calls = 1;
}

/* Ends the call. Any thread may. Returns `result`. */
int32_t call_log_add(struct call_log *log, struct call *call, int32_t result);

/* Ends the totals of short calls, since a call on a queue may end a frame. Returns the time. */
static inline uint64_t call_log_begin_queue_call(struct call_log *log)
{
    atomic_fetch_add_explicit(&log->period, 1, memory_order_relaxed);
    return os_monotonic_ns();
}

/*
 * Takes the calls out of the log, and passes each to `use`. Returns false if a lane was in use, and
 * so may still hold calls that returned earlier. One thread at a time may call.
 */
bool call_log_take(struct call_log *log, void (*use)(void *context, const struct call *call),
                   void *context);
