/*
 * A collector's frames, from the one that is being recorded to those that wait for the GPU. Each is
 * a result set.
 *
 * Recordings hold a reference, because a command buffer that no frame expects joins one only when
 * it is submitted, possibly after the collector is destroyed.
 */
#pragma once

#include "layer/api/result_set.h"
#include "layer/api/tag_table.h"

/* How many ended frames may wait for their results. One more drops the oldest. */
#define ENDED_FRAMES_MAX 64

enum frame_stage {
    BETWEEN_FRAMES,
    BETWEEN_PASSES,
    IN_PASS,
};

struct frame_queue {
    atomic_uint references;
    struct tag_table *tags;
    atomic_bool closed;     /* the collector is destroyed */
    _Atomic uint64_t epoch; /* never 0; it rises when a pass begins or ends */

    /* Take it before the API device's lock and a result set's. The thread that begins and ends
     * frames may read `stage`, `pass` and an open `frame` without it. */
    os_mutex lock;
    enum frame_stage stage;
    uint32_t pass; /* the open pass; between passes, the next one */
    /* The open frame. Between frames it is the next one if that has work already, or else NULL. */
    struct result_set *frame;
    struct schedule *schedule; /* for the next frame, as far as is known; or NULL */

    _Atomic uint64_t frames_ended;
    uint64_t frame_start_ns; /* when the previous frame ended, or the first one began */
    struct result_set *ended[ENDED_FRAMES_MAX]; /* oldest first */
    uint32_t ended_count;
};

/* Returns a queue with one reference, or NULL when memory runs out. */
struct frame_queue *frame_queue_create(uint32_t tag_limit);
struct frame_queue *frame_queue_hold(struct frame_queue *queue);
void frame_queue_release(struct frame_queue *queue);
/* Drops all frames, and the collector's reference. Accepts NULL. */
void frame_queue_close(struct frame_queue *queue);

/* The caller of these two holds the lock. */
static inline uint32_t frame_queue_recorded_pass(const struct frame_queue *queue)
{
    return queue->stage == IN_PASS ? queue->pass : EVERY_PASS;
}

void frame_queue_set_schedule(struct frame_queue *queue, struct schedule *schedule);

/* The functions below take the lock themselves. */

/* Returns false when memory runs out. */
bool frame_queue_begin(struct frame_queue *queue, struct schedule *schedule,
                       vktally_repeats repeats);
void frame_queue_set_pass(struct frame_queue *queue, enum frame_stage stage, uint32_t pass);
void frame_queue_end(struct frame_queue *queue);

/*
 * For work that is submitted now, creates a pending result in the open frame. Between frames it
 * does so in the next one if `may_wait` is set. Otherwise, or if the frame has no counters, it sets
 * `*pending` to NULL. False when memory runs out.
 */
bool frame_queue_join(struct frame_queue *queue, bool may_wait, struct pending_result **pending);

/* Returns the latest finished frame, which the caller must close, or NULL. Drops the older ones. */
struct result_set *frame_queue_latest(struct frame_queue *queue);
/* Whether frame `number` or a later one may still give results. */
bool frame_queue_awaits(struct frame_queue *queue, uint64_t number);
