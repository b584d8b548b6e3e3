#include "tests/bench/frames.h"

#include <stdlib.h>

struct recorder {
    struct frames *frames;
    pthread_t thread;
    uint32_t index;
    uint64_t clock_ns, cpu_ns; /* of the last recording */
};

/* What one frame in flight needs. */
struct frame_objects {
    VkCommandPool *pools;            /* one for each recorder */
    struct workload_buffer *buffers; /* for each submit, each recorder's */
    VkCommandBuffer *handles;        /* in the same order */
    VkFence fence;
};

struct frames {
    const struct workload *workload;
    struct recorder *recorders; /* the first runs on the caller's thread */
    struct frame_objects *in_flight;
    size_t buffer_count;       /* in a frame */
    pthread_barrier_t barrier; /* all recorders meet before and after they record */
    uint32_t number, finished;
    bool ending;
};

static struct frame_objects *objects_of(const struct frames *frames, uint32_t number)
{
    return &frames->in_flight[number % frames->workload->options.in_flight];
}

static void recorder_record(struct recorder *recorder)
{
    const struct frames *frames = recorder->frames;
    const struct workload *workload = frames->workload;
    const struct frame_objects *objects = objects_of(frames, frames->number);
    KIT_CHECK(vkResetCommandPool(workload->kit->device, objects->pools[recorder->index], 0));
    uint64_t cpu_begin = server_cpu_ns();
    uint64_t begin = server_now_ns();
    for (size_t i = recorder->index; i < frames->buffer_count; i += workload->options.threads)
        workload_record(workload, &objects->buffers[i], frames->number);
    recorder->clock_ns = server_now_ns() - begin;
    recorder->cpu_ns = server_cpu_ns() - cpu_begin;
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

static void create_objects(const struct frames *frames, struct frame_objects *objects)
{
    const struct workload *workload = frames->workload;
    struct kit *kit = workload->kit;
    uint32_t threads = workload->options.threads;
    *objects = (struct frame_objects){
        .pools = kit_allocate(threads, sizeof(VkCommandPool)),
        .buffers = kit_allocate(frames->buffer_count, sizeof(*objects->buffers)),
        .handles = kit_allocate(frames->buffer_count, sizeof(VkCommandBuffer)),
        .fence = kit_fence(kit),
    };
    for (uint32_t thread = 0; thread < threads; thread++)
        objects->pools[thread] = kit_pool(kit, kit->queues[0].family, 0);
    for (uint32_t i = 0; i < frames->buffer_count; i++) {
        workload_init_buffer(workload, &objects->buffers[i], objects->pools[i % threads], i);
        objects->handles[i] = objects->buffers[i].commands;
    }
}

struct frames *frames_create(const struct workload *workload)
{
    const struct workload_options *options = &workload->options;
    struct frames *frames = kit_allocate(1, sizeof(*frames));
    frames->workload = workload;
    frames->buffer_count = (size_t)options->submits * options->threads * options->buffers;
    frames->recorders = kit_allocate(options->threads, sizeof(*frames->recorders));
    frames->in_flight = kit_allocate(options->in_flight, sizeof(*frames->in_flight));
    for (uint32_t i = 0; i < options->in_flight; i++)
        create_objects(frames, &frames->in_flight[i]);

    KIT_EXPECT(pthread_barrier_init(&frames->barrier, NULL, options->threads) == 0);
    for (uint32_t thread = 0; thread < options->threads; thread++) {
        struct recorder *recorder = &frames->recorders[thread];
        *recorder = (struct recorder){.frames = frames, .index = thread};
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
    for (uint32_t thread = 1; thread < frames->workload->options.threads; thread++)
        pthread_join(frames->recorders[thread].thread, NULL);
    pthread_barrier_destroy(&frames->barrier);
    for (uint32_t i = 0; i < frames->workload->options.in_flight; i++) {
        free(frames->in_flight[i].pools);
        free(frames->in_flight[i].buffers);
        free(frames->in_flight[i].handles);
    }
    free(frames->in_flight);
    free(frames->recorders);
    free(frames);
}

static void wait_for_oldest(struct frames *frames)
{
    const struct frame_objects *objects = objects_of(frames, frames->finished++);
    kit_wait(frames->workload->kit, objects->fence);
    for (size_t i = 0; i < frames->buffer_count; i++)
        workload_read(frames->workload, &objects->buffers[i]);
}

void frames_wait_all(struct frames *frames)
{
    while (frames->finished < frames->number)
        wait_for_oldest(frames);
}

void frames_draw(struct frames *frames, uint64_t times_ns[PART_COUNT])
{
    const struct workload_options *options = &frames->workload->options;
    const struct frame_objects *objects = objects_of(frames, frames->number);
    uint32_t threads = options->threads, batch = threads * options->buffers;

    uint64_t begin = server_now_ns();
    pthread_barrier_wait(&frames->barrier);
    recorder_record(&frames->recorders[0]);
    pthread_barrier_wait(&frames->barrier);
    uint64_t recorded = server_now_ns();
    for (size_t submit = 0; submit < options->submits; submit++)
        kit_submit(frames->workload->kit->queue, batch, &objects->handles[submit * batch],
                   submit == options->submits - 1 ? objects->fence : VK_NULL_HANDLE);
    uint64_t submitted = server_now_ns();
    if (++frames->number - frames->finished == options->in_flight)
        wait_for_oldest(frames);
    uint64_t end = server_now_ns();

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
    for (size_t i = 0; frames->number > 0 && i < frames->buffer_count; i++)
        workload_check(frames->workload, &objects_of(frames, frames->number - 1)->buffers[i]);
}
