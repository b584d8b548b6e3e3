#include "tests/bench/frames.h"

#include <stdlib.h>
#include <time.h>

struct recorder {
    struct frames *frames;
    pthread_t thread;
    VkCommandPool pool;
    struct workload_buffer *buffers; /* one for each submit */
    uint64_t clock_ns, cpu_ns;       /* of the last recording */
};

struct frames {
    const struct workload *workload;
    struct recorder *recorders; /* the first runs on the caller's thread */
    VkCommandBuffer *batches;   /* for each submit, each recorder's buffer */
    VkFence fence;
    pthread_barrier_t barrier; /* all recorders meet before and after they record */
    uint32_t number;
    bool ending;
};

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t frames_now_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

static void recorder_record(struct recorder *recorder)
{
    const struct workload *workload = recorder->frames->workload;
    KIT_CHECK(vkResetCommandPool(workload->kit->device, recorder->pool, 0));
    uint64_t cpu_begin = read_clock(CLOCK_THREAD_CPUTIME_ID);
    uint64_t begin = frames_now_ns();
    for (uint32_t i = 0; i < workload->options.submits; i++)
        workload_record(workload, &recorder->buffers[i], recorder->frames->number);
    recorder->clock_ns = frames_now_ns() - begin;
    recorder->cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu_begin;
}

static void *recorder_run(void *argument)
{
    struct recorder *recorder = argument;
    for (;;) {
        pthread_barrier_wait(&recorder->frames->barrier);
        if (recorder->frames->ending)
            return NULL;
        recorder_record(recorder);
        pthread_barrier_wait(&recorder->frames->barrier);
    }
}

struct frames *frames_create(const struct workload *workload)
{
    struct kit *kit = workload->kit;
    size_t threads = workload->options.threads;
    size_t submits = workload->options.submits;
    struct frames *frames = kit_allocate(1, sizeof(*frames));
    frames->workload = workload;
    frames->recorders = kit_allocate(threads, sizeof(*frames->recorders));
    frames->batches = kit_allocate(threads * submits, sizeof(VkCommandBuffer));
    frames->fence = kit_fence(kit);
    KIT_EXPECT(pthread_barrier_init(&frames->barrier, NULL, workload->options.threads) == 0);

    for (size_t thread = 0; thread < threads; thread++) {
        struct recorder *recorder = &frames->recorders[thread];
        recorder->frames = frames;
        recorder->pool = kit_pool(kit, kit->queues[0].family, 0);
        recorder->buffers = kit_allocate(submits, sizeof(*recorder->buffers));
        for (size_t submit = 0; submit < submits; submit++) {
            workload_init_buffer(workload, &recorder->buffers[submit], recorder->pool);
            frames->batches[submit * threads + thread] = recorder->buffers[submit].commands;
        }
        if (thread > 0)
            KIT_EXPECT(pthread_create(&recorder->thread, NULL, recorder_run, recorder) == 0);
    }
    return frames;
}

void frames_destroy(struct frames *frames)
{
    if (!frames)
        return;
    frames->ending = true;
    pthread_barrier_wait(&frames->barrier);
    for (uint32_t thread = 0; thread < frames->workload->options.threads; thread++) {
        if (thread > 0)
            pthread_join(frames->recorders[thread].thread, NULL);
        free(frames->recorders[thread].buffers);
    }
    pthread_barrier_destroy(&frames->barrier);
    free(frames->batches);
    free(frames->recorders);
    free(frames);
}

static void visit_buffers(const struct frames *frames,
                          void (*visit)(const struct workload *, const struct workload_buffer *))
{
    const struct workload_options *options = &frames->workload->options;
    for (uint32_t thread = 0; thread < options->threads; thread++)
        for (uint32_t submit = 0; submit < options->submits; submit++)
            visit(frames->workload, &frames->recorders[thread].buffers[submit]);
}

void frames_draw(struct frames *frames, uint64_t times_ns[PART_COUNT])
{
    const struct kit *kit = frames->workload->kit;
    uint32_t threads = frames->workload->options.threads;
    size_t submits = frames->workload->options.submits;

    uint64_t begin = frames_now_ns();
    pthread_barrier_wait(&frames->barrier);
    recorder_record(&frames->recorders[0]);
    pthread_barrier_wait(&frames->barrier);
    uint64_t recorded = frames_now_ns();
    for (size_t submit = 0; submit < submits; submit++)
        kit_submit(kit->queue, threads, &frames->batches[submit * threads],
                   submit == submits - 1 ? frames->fence : VK_NULL_HANDLE);
    uint64_t submitted = frames_now_ns();
    kit_wait(kit, frames->fence);
    visit_buffers(frames, workload_read);
    uint64_t end = frames_now_ns();

    frames->number++;
    times_ns[PART_FRAME] = end - begin;
    times_ns[PART_SUBMIT] = submitted - recorded;
    times_ns[PART_WAIT] = end - submitted;
    times_ns[PART_RECORD] = times_ns[PART_RECORD_CPU] = 0;
    for (uint32_t thread = 0; thread < threads; thread++) {
        times_ns[PART_RECORD] += frames->recorders[thread].clock_ns;
        times_ns[PART_RECORD_CPU] += frames->recorders[thread].cpu_ns;
    }
}

void frames_check(const struct frames *frames)
{
    if (frames->number > 0)
        visit_buffers(frames, workload_check);
}
