/*
 * Builds the trees of the frames in flight while the program reads frames through the API, and
 * hands the latest finished one to the API. Several frames are open at once, so slow work on one
 * queue holds up only the frame that submitted it. A frame of which any part is missing is dropped.
 *
 * Only the worker calls these functions.
 */
#pragma once

#include "layer/worker/frame_walk.h"

/* One more frame in flight drops the oldest. */
#define LIVE_FRAMES_MAX 64

struct device;
struct execution;
struct queue;

struct live_frames {
    struct device *device;
    uint32_t queue_count;
    struct open_labels *labels; /* one for each queue; NULL if memory ran out */
    struct sum_layout layout;   /* has the counters of all counter passes */
    struct frame_walker walker;

    uint32_t open_count;
    struct frame_tree *open[LIVE_FRAMES_MAX];
    struct frame_tree *finished;  /* and not yet handed on; or NULL */
    struct frame_id first_wanted; /* earlier frames have finished or were dropped */
    uint64_t failures;            /* to create a tree */

    uint64_t records;
    /* Any thread may read it: the records whose frames, if finished, have been handed on. */
    _Atomic uint64_t published_records;
};

void live_frames_init(struct live_frames *live, struct device *device, uint32_t queue_count);
/* The trees that were handed on may not be read after this. */
void live_frames_finish(struct live_frames *live);

/* Takes each record that has a sequence number, whether or not the program reads frames. */
void live_frames_add(struct live_frames *live, const struct queue *queue,
                     const struct execution *execution);
/* Call it after each round of collecting. */
void live_frames_publish(struct live_frames *live);
