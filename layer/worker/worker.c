#include "layer/worker/worker.h"

#include <stdlib.h>

#include "common/format/writer.h"
#include "common/os/os.h"
#include "common/os/thread.h"
#include "common/util/run_note.h"
#include "layer/device/device.h"
#include "layer/record/api_callbacks.h"
#include "layer/record/host_read.h"
#include "layer/submit/queue.h"
#include "layer/worker/device_capture.h"

#define MILLISECONDS(count) ((count) * (NS_PER_SECOND / 1000))
#define BUSY_POLL_NS MILLISECONDS(2)
#define IDLE_POLL_NS MILLISECONDS(25)
#define FLUSH_NS MILLISECONDS(100)
/* A program that frees a huge recording more often than this keeps the memory for the next. */
#define TRIM_DELAY_NS MILLISECONDS(250)
/* At exit, how long to wait for the layer's fences, which may signal just after the program's. */
#define EXIT_GRACE_NS MILLISECONDS(500)
#define EXIT_JOIN_NS MILLISECONDS(10000)

static os_mutex workers_lock = OS_MUTEX_INITIALIZER;
static struct worker *workers;

static void write_record(struct worker *worker, const struct record *record)
{
    if (worker->flight_recorder.writer)
        flight_recorder_add(&worker->flight_recorder, record);
    else
        capture_writer_record(worker->writer, record);
    worker->has_new_records = true;
}

static void collect_oldest(struct worker *worker, struct queue *queue, uint64_t now)
{
    struct execution *execution = queue->oldest;
    if (worker->device->lost && execution->on_gpu && !execution->is_finished)
        execution_mark_lost(execution);
    uint64_t earliest = execution->record.cpu_begin_ns;
    /* Work on a queue overlaps, so this execution may have begun well before the previous one
     * ended. */
    if (queue->busy_ns > earliest + NS_PER_SECOND)
        earliest = queue->busy_ns - NS_PER_SECOND;
    struct timeline_span span;
    timeline_begin_span(&worker->timeline, queue->family->timestamp_bits, earliest, now, &span);
    if (flight_recorder_take_forgotten(&worker->flight_recorder))
        pipeline_objects_finish(&worker->buffer.pipelines);
    event_builder_run(&worker->buffer, queue, execution, &span, worker->writer);
    if (execution->has_samples)
        worker->device->api_callbacks->collect(worker->device, execution, &worker->buffer);

    if (execution->captured) {
        write_record(worker, &execution->record);
        live_frames_add(&worker->live, queue, execution);
        if (!worker->has_sampled && execution->cmdbufs.count) {
            worker->has_sampled = true;
            run_note(RUN_NOTE_SAMPLED, NULL);
        }
    }
    queue_retire(queue);
}

/* If an execution's fence could not be submitted, the next fence on its queue stands in for it. */
static bool oldest_is_finished(struct worker *worker, struct queue *queue)
{
    struct device *device = worker->device;
    struct execution *execution = queue->oldest;
    if (!execution->on_gpu || execution->is_finished)
        return true;
    if (execution->is_polled) {
        execution->is_finished = host_read_poll(execution->host_results) && !device->lost;
        return execution->is_finished || device->lost;
    }
    const struct execution *with_fence = execution;
    while (with_fence &&
           !(with_fence->on_gpu && with_fence->fence_submitted && !with_fence->is_polled))
        with_fence = with_fence->next;
    if (with_fence && !device->lost) {
        VkResult status = device->vk.GetFenceStatus(device->handle, with_fence->fence);
        execution->is_finished = device_check(device, status) == VK_SUCCESS;
    }
    return execution->is_finished || device->lost;
}

/* Returns whether anything is still in flight. */
static bool collect_queue(struct worker *worker, struct queue *queue, bool is_idle)
{
    queue_receive(queue);
    while (queue->oldest) {
        queue->oldest->is_finished |= is_idle;
        if (!oldest_is_finished(worker, queue)) {
            queue->seen_busy_ns = os_monotonic_ns();
            return true;
        }
        worker->active_ns = os_monotonic_ns();
        collect_oldest(worker, queue, worker->active_ns);
        queue->busy_ns = queue->seen_busy_ns;
    }
    return false;
}

static struct capture_writer *open_writer(struct worker *worker)
{
    struct device *device = worker->device;
    if (!device->frames.enabled || device->frames.has_stopped)
        return NULL;
    if (worker->flight_recorder.enabled)
        return flight_recorder_open(&worker->flight_recorder);
    struct capture_target target = {.output.pattern = device->settings->output,
                                    .max_size = device->settings->max_size};
    return device_capture_open(device, worker->queues, worker->queue_count, &target, NULL);
}

static bool collect(struct worker *worker, bool is_idle)
{
    struct device *device = worker->device;
    if (!worker->has_opened) {
        worker->has_opened = true;
        worker->writer = open_writer(worker);
    }
    if (object_log_write(&device->object_log, worker->writer))
        worker->active_ns = os_monotonic_ns();
    bool in_flight = false;
    for (uint32_t i = 0; i < worker->queue_count; i++)
        in_flight |= collect_queue(worker, &worker->queues[i], is_idle);
    live_frames_publish(&worker->live);
    if (memory_writer_run(&worker->memory, device, worker->writer, false))
        worker->active_ns = os_monotonic_ns();
    return in_flight;
}

/* Returns whether the capture has gained anything since the last flush. */
static bool write_calls(struct worker *worker)
{
    bool has_records = worker->has_new_records;
    worker->has_new_records = false;
    return call_writer_run(&worker->calls, worker->device, worker->writer, has_records) ||
           worker->active_ns > worker->flushed_ns;
}

static void flush(struct worker *worker, uint64_t worker_cpu_ns)
{
    device_capture_write_cost(worker->device, worker->writer, worker_cpu_ns);
    capture_writer_flush(worker->writer);
    worker->flushed_ns = os_monotonic_ns();
}

/* Once the capture takes no more, only a reader of the API's frames keeps sampling going. */
static void stop_sampling_if_full(struct worker *worker)
{
    struct device *device = worker->device;
    if (!device->frames.enabled || device->frames.has_stopped ||
        capture_writer_is_live(worker->writer))
        return;
    write_calls(worker);
    device->frames.has_stopped = true;
    device->calls.enabled = false;
    flush(worker, worker->worker_cpu_ns + os_thread_cpu_ns());
    capture_writer_close(worker->writer);
}

/* Returns whether a save is under way. */
static bool poll_flight_recorder(struct worker *worker)
{
    struct flight_recorder *recorder = &worker->flight_recorder;
    if (recorder->enabled && !recorder->writer && save_requests_accept(&recorder->requests))
        save_requests_answer(&recorder->requests, false, "out of memory");
    if (recorder->writer && flight_recorder_poll(recorder)) {
        worker->has_new_records = true;
        write_calls(worker);
        flush(worker, worker->worker_cpu_ns + os_thread_cpu_ns());
        flight_recorder_start_file(recorder);
    }
    return recorder->save.stage != SAVE_NONE;
}

static void trim_after_huge_recording(struct worker *worker)
{
    struct device *device = worker->device;
    uint64_t released_ns = device->huge_release_ns;
    if (!released_ns || os_monotonic_ns() - released_ns < TRIM_DELAY_NS ||
        !atomic_compare_exchange_strong(&device->huge_release_ns, &released_ns, 0))
        return;
    for (uint32_t i = 0; i < device->family_count; i++) {
        slot_store_trim(&device->families[i].slots);
        ring_trim(&device->families[i].staging);
    }
    for (uint32_t i = 0; i < worker->queue_count; i++)
        ring_trim(&worker->queues[i].ring);
    array_finish(&worker->buffer.events);
    array_finish(&worker->buffer.values);
}

/* Returns whether the worker is to stop. */
static bool wait_for_wake(struct worker *worker, uint64_t ns, bool despite_stop)
{
    os_mutex_lock(&worker->lock);
    if (!worker->stopping || despite_stop)
        os_condition_wait(&worker->wake, &worker->lock, ns);
    bool stopping = worker->stopping;
    os_mutex_unlock(&worker->lock);
    return stopping;
}

static void *worker_main(void *argument)
{
    struct worker *worker = argument;
    bool is_busy;
    do {
        is_busy = collect(worker, false);
        stop_sampling_if_full(worker);
        is_busy |= capture_writer_send(worker->writer);
        is_busy |= poll_flight_recorder(worker);
        trim_after_huge_recording(worker);
        uint64_t now = os_monotonic_ns();
        if (now - worker->flushed_ns > FLUSH_NS) {
            if (write_calls(worker))
                flush(worker, worker->worker_cpu_ns + os_thread_cpu_ns());
            else
                worker->flushed_ns = now;
        }
        is_busy |= now - worker->active_ns < NS_PER_SECOND;
    } while (!wait_for_wake(worker, is_busy ? BUSY_POLL_NS : IDLE_POLL_NS, false));

    uint64_t deadline = os_monotonic_ns() + EXIT_GRACE_NS;
    while (collect(worker, false) && worker->is_exiting && os_monotonic_ns() < deadline)
        wait_for_wake(worker, BUSY_POLL_NS, true);
    write_calls(worker);
    worker->worker_cpu_ns += os_thread_cpu_ns();
    flush(worker, worker->worker_cpu_ns);
    return NULL;
}

static void stop(struct worker *worker, bool is_exiting)
{
    if (!worker->running)
        return;
    os_mutex_lock(&worker->lock);
    worker->stopping = true;
    worker->is_exiting = is_exiting;
    os_condition_signal(&worker->wake);
    os_mutex_unlock(&worker->lock);

    /* At exit the wait is limited, because a signal handler that calls exit() may have interrupted
     * the holder of a lock that the worker needs. */
    worker->running = is_exiting ? !os_thread_join_within(worker->thread, EXIT_JOIN_NS)
                                 : !os_thread_join(worker->thread);
}

static void close_capture(struct worker *worker)
{
    const struct device *device = worker->device;
    if (worker->has_sampled && device->settings->labels[0] && !device->has_selected_label) {
        log_warn_once("labels: no label in a primary command buffer matched '%s'",
                      device->settings->labels);
    }
    object_log_write(&worker->device->object_log, worker->writer);
    memory_writer_run(&worker->memory, worker->device, worker->writer, true);
    struct record last;
    if (frames_close(&worker->device->frames, &last))
        write_record(worker, &last);
    write_calls(worker);
    device_capture_write_cost(worker->device, worker->writer, worker->worker_cpu_ns);
    capture_writer_flush(worker->writer);
    if (worker->flight_recorder.writer)
        flight_recorder_close(&worker->flight_recorder);
    capture_writer_destroy(worker->writer);
    worker->writer = NULL;
    pipeline_objects_finish(&worker->buffer.pipelines);
    worker->has_opened = false;
}

static void note_end(struct worker *worker)
{
    if (!worker->has_noted_end && !worker->has_sampled && !worker->device->passive)
        run_note(worker->is_used ? RUN_NOTE_UNSAMPLED : RUN_NOTE_IDLE, NULL);
    worker->has_noted_end = true;
}

static void stop_all_at_exit(void)
{
    os_mutex_lock(&workers_lock);
    for (struct worker *worker = workers; worker; worker = worker->next)
        stop(worker, true);
    os_mutex_unlock(&workers_lock);
}

/* Runs after every exit handler, when the driver may be unloaded, so it must not call Vulkan. */
__attribute__((destructor)) static void close_all_at_exit(void)
{
    os_mutex_lock(&workers_lock);
    for (struct worker *worker = workers; worker; worker = worker->next) {
        os_mutex_lock(&worker->lock);
        if (!worker->running) {
            close_capture(worker);
            note_end(worker);
        }
        os_mutex_unlock(&worker->lock);
    }
    os_mutex_unlock(&workers_lock);
}

static void forget_all_in_child(void)
{
    for (struct worker *worker = workers; worker; worker = worker->next) {
        capture_writer_abandon(worker->writer);
        flight_recorder_abandon(&worker->flight_recorder);
        worker->orphaned = true;
        worker->running = true; /* keeps worker_start() from starting a thread */
    }
    workers = NULL;
    os_mutex_unlock(&workers_lock);
}

static void lock_workers(void)
{
    os_mutex_lock(&workers_lock);
}

static void unlock_workers(void)
{
    os_mutex_unlock(&workers_lock);
}

static void watch_forks(void)
{
    os_at_fork(lock_workers, unlock_workers, forget_all_in_child);
}

void worker_init(struct worker *worker, struct device *device, struct queue *queues,
                 uint32_t queue_count)
{
    static os_once once = OS_ONCE_INITIALIZER;
    os_call_once(&once, watch_forks);

    *worker = (struct worker){
        .device = device,
        .queues = queues,
        .queue_count = queue_count,
        .lock = OS_MUTEX_INITIALIZER,
        .timeline.device = device,
        .calls.kept_from_ns = device->created_ns,
    };
    os_condition_init(&worker->wake);
    flight_recorder_init(&worker->flight_recorder, device, queues, queue_count);
    live_frames_init(&worker->live, device, queue_count);

    os_mutex_lock(&workers_lock);
    worker->next = workers;
    workers = worker;
    os_mutex_unlock(&workers_lock);
}

void worker_start(struct worker *worker)
{
    if (worker->running || worker->device->passive)
        return;
    os_mutex_lock(&worker->lock);
    if (!worker->running) {
        worker->stopping = false;
        bool is_first = !worker->is_used;
        worker->is_used = true;
        if (is_first)
            run_note(RUN_NOTE_SUBMIT, NULL);
        worker->running = os_thread_start(&worker->thread, "vktally", worker_main, worker);
        if (is_first && !worker->running)
            run_note(RUN_NOTE_PROBLEM, "the layer could not start its thread");
        /* Exit handlers run in reverse order. Registered this late, ours runs before the
         * destructors of the driver and of other layers. */
        if (!worker->running || atexit(stop_all_at_exit) != 0)
            log_warn_once("cannot start a thread; results are collected when the device ends");
    }
    os_mutex_unlock(&worker->lock);
}

void worker_wake(struct worker *worker)
{
    os_condition_signal(&worker->wake);
}

void worker_finish(struct worker *worker)
{
    if (worker->orphaned)
        return;
    os_mutex_lock(&workers_lock);
    struct worker **link = &workers;
    while (*link != worker)
        link = &(*link)->next;
    *link = worker->next;
    os_mutex_unlock(&workers_lock);

    stop(worker, false);
    if (worker->is_used) {
        /* Wait for the device, because the layer's last fence may signal after the program's. */
        struct device *device = worker->device;
        VkResult idle = device_check(device, device->vk.DeviceWaitIdle(device->handle));
        collect(worker, idle == VK_SUCCESS && !device->lost);
        close_capture(worker);
    }
    note_end(worker);
    flight_recorder_finish(&worker->flight_recorder);
    live_frames_finish(&worker->live);
    event_buffer_finish(&worker->buffer);
    os_condition_finish(&worker->wake);
}
