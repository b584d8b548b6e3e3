/*
 * A device's worker thread. It polls the fences of the executions in flight, turns the finished
 * ones into records, and writes the capture. It polls because waking it would cost each submit a
 * system call, and because a fence may depend on something that the program does much later.
 *
 * Many programs exit without destroying their device. An exit handler then collects what has
 * finished, while the driver still works. A submit after that starts the worker again.
 */
#pragma once

#include <stdatomic.h>

#include "common/os/thread.h"
#include "layer/worker/call_writer.h"
#include "layer/worker/event_builder.h"
#include "layer/worker/flight_recorder.h"
#include "layer/worker/live_frames.h"
#include "layer/worker/memory_writer.h"

struct worker {
    struct device *device;
    struct queue *queues;
    uint32_t queue_count;
    struct worker *next; /* in the process's list */
    atomic_bool running;

    os_mutex lock;
    os_condition wake;
    os_thread thread;
    bool is_used, stopping, is_exiting;
    bool orphaned; /* this process is a forked child, which does not have the thread */

    /* Only the worker thread uses these, or the thread that has stopped it. */
    struct capture_writer *writer;
    bool has_opened, has_sampled, has_noted_end;
    bool has_new_records; /* since calls were last written */
    struct call_writer calls;
    struct memory_writer memory;
    struct flight_recorder flight_recorder; /* if it is open, it keeps what `writer` gets */
    struct live_frames live;
    uint64_t flushed_ns, active_ns, worker_cpu_ns;
    struct event_buffer buffer;
    struct timeline timeline;
};

void worker_init(struct worker *worker, struct device *device, struct queue *queues,
                 uint32_t queue_count);
/* Waits for the device, collects the rest and closes the capture. */
void worker_finish(struct worker *worker);

/* Starts the thread unless it is running. Cheap enough to call at every submit. */
void worker_start(struct worker *worker);
/* Makes the worker poll now, for a caller that is waiting for results. */
void worker_wake(struct worker *worker);
