#include "layer/api/frame_queue.h"

#include "common/os/os.h"

struct frame_queue *frame_queue_create(uint32_t tag_limit)
{
    struct frame_queue *queue = memory_alloc(1, sizeof(*queue));
    struct tag_table *tags = queue ? tag_table_create(tag_limit) : NULL;
    if (!tags) {
        memory_free(queue);
        return NULL;
    }
    *queue = (struct frame_queue){
        .references = 1, .tags = tags, .epoch = 1, .lock = OS_MUTEX_INITIALIZER};
    return queue;
}

struct frame_queue *frame_queue_hold(struct frame_queue *queue)
{
    queue->references++;
    return queue;
}

void frame_queue_release(struct frame_queue *queue)
{
    if (--queue->references > 0)
        return;
    tag_table_release(queue->tags);
    memory_free(queue);
}

static void drop_oldest(struct frame_queue *queue, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        result_set_close(queue->ended[i]);
    queue->ended_count -= count;
    memmove(queue->ended, queue->ended + count, queue->ended_count * sizeof(queue->ended[0]));
}

void frame_queue_set_schedule(struct frame_queue *queue, struct schedule *schedule)
{
    if (queue->schedule == schedule)
        return;
    schedule_release(queue->schedule);
    queue->schedule = schedule ? schedule_hold(schedule) : NULL;
    /* Its work was added up for other counters. */
    result_set_close(queue->frame);
    queue->frame = NULL;
}

void frame_queue_close(struct frame_queue *queue)
{
    if (!queue)
        return;
    os_mutex_lock(&queue->lock);
    queue->closed = true;
    frame_queue_set_schedule(queue, NULL);
    drop_oldest(queue, queue->ended_count);
    os_mutex_unlock(&queue->lock);
    frame_queue_release(queue);
}

static bool require_frame(struct frame_queue *queue)
{
    if (!queue->frame)
        queue->frame = result_set_create(queue->schedule, queue->tags);
    return queue->frame != NULL;
}

bool frame_queue_begin(struct frame_queue *queue, struct schedule *schedule,
                       vktally_repeats repeats)
{
    os_mutex_lock(&queue->lock);
    frame_queue_set_schedule(queue, schedule);
    bool has_frame = require_frame(queue);
    if (has_frame) {
        queue->frame->number = queue->frames_ended;
        queue->frame->repeats = repeats;
        queue->stage = BETWEEN_PASSES;
        queue->pass = 0;
        if (queue->frames_ended == 0)
            queue->frame_start_ns = os_monotonic_ns();
    }
    os_mutex_unlock(&queue->lock);
    return has_frame;
}

void frame_queue_set_pass(struct frame_queue *queue, enum frame_stage stage, uint32_t pass)
{
    os_mutex_lock(&queue->lock);
    queue->stage = stage;
    queue->pass = pass;
    queue->epoch++;
    os_mutex_unlock(&queue->lock);
}

/* Closes the frame if it has finished, so that its results no longer change. */
static bool close_if_finished(struct result_set *frame)
{
    result_set_lock(frame);
    bool finished = frame->closed || (result_set_is_finished(frame) && !frame->incomplete);
    frame->closed = finished;
    result_set_unlock(frame);
    return finished;
}

/* Drops the frames that are older than the latest finished one. Returns false if none finished. */
static bool skip_to_latest(struct frame_queue *queue)
{
    for (uint32_t i = queue->ended_count; i-- > 0;) {
        if (close_if_finished(queue->ended[i])) {
            drop_oldest(queue, i);
            return true;
        }
    }
    return false;
}

void frame_queue_end(struct frame_queue *queue)
{
    uint64_t now = os_monotonic_ns();
    os_mutex_lock(&queue->lock);
    struct result_set *frame = queue->frame;
    result_set_lock(frame);
    frame->cpu_time_ns = now - queue->frame_start_ns;
    result_set_end(frame);
    result_set_unlock(frame);
    skip_to_latest(queue);
    if (frame->schedule->pass_count == 0) {
        result_set_close(frame);
    } else {
        drop_oldest(queue, queue->ended_count == ENDED_FRAMES_MAX);
        queue->ended[queue->ended_count++] = frame;
    }
    queue->frame = NULL;
    queue->stage = BETWEEN_FRAMES;
    queue->frames_ended++;
    queue->frame_start_ns = now;
    os_mutex_unlock(&queue->lock);
}

static bool join_locked(struct frame_queue *queue, struct pending_result **pending)
{
    if (!queue->schedule || queue->schedule->pass_count == 0)
        return true;
    if (!require_frame(queue))
        return false;
    *pending = result_set_expect(queue->frame, queue->stage == IN_PASS ? queue->pass : 0, false);
    if (!*pending)
        queue->frame->incomplete = true;
    return *pending != NULL;
}

bool frame_queue_join(struct frame_queue *queue, bool may_wait, struct pending_result **pending)
{
    *pending = NULL;
    os_mutex_lock(&queue->lock);
    bool has_memory = (queue->stage == BETWEEN_FRAMES && !may_wait) || join_locked(queue, pending);
    os_mutex_unlock(&queue->lock);
    return has_memory;
}

struct result_set *frame_queue_latest(struct frame_queue *queue)
{
    os_mutex_lock(&queue->lock);
    struct result_set *latest = skip_to_latest(queue) ? queue->ended[0] : NULL;
    if (latest)
        result_set_add_reader(latest);
    os_mutex_unlock(&queue->lock);
    return latest;
}

bool frame_queue_awaits(struct frame_queue *queue, uint64_t number)
{
    os_mutex_lock(&queue->lock);
    bool awaits = number >= queue->frames_ended;
    for (uint32_t i = 0; i < queue->ended_count; i++)
        awaits |= queue->ended[i]->number >= number && !queue->ended[i]->incomplete;
    os_mutex_unlock(&queue->lock);
    return awaits;
}
