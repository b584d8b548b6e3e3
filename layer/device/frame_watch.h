/*
 * What the flight recorder needs to know of a device's frames: where a capture could begin, and
 * which frame was slow. Only the calls on queues know that in order, and also for the frames that a
 * budget leaves unsampled. They hand it to the worker through a flag each, so nobody waits.
 *
 * frames.c calls the first group of functions under its lock. The second group is for the worker.
 */
#pragma once

#include <stdatomic.h>

#include "common/format/info.h"

/* Frames are start-up until this many in a row have been no longer than `save_above`. */
#define STEADY_FRAMES 5

/* A place between two calls on queues. */
struct frame_origin {
    struct capture_origin origin;
    uint64_t frame;  /* to which the next work belongs */
    bool is_in_work; /* that frame may have had work already */
};

struct watched_frame {
    uint64_t number, from_ns, to_ns;
};

struct frame_watch {
    bool enabled;
    uint64_t slow_ns; /* or 0 */

    struct frame_origin latest; /* without its sequence number */
    bool is_between_frames;
    uint64_t frame_from_ns;
    atomic_uint steady_frames;
    bool has_slow_startup; /* a frame was slow before that */

    /* The worker owns `origin` and `slow` while their flags are set. */
    atomic_bool wants_origin, has_origin, has_slow;
    struct frame_origin origin;
    struct watched_frame slow;
};

struct frame_call;

/* Call it before a call gets `sequence`, unless skipped calls are waiting for a record. */
void frame_watch_offer_origin(struct frame_watch *watch, const struct frame_call *call,
                              uint64_t sequence);
/* `may_be_slow` is false for a frame that is not to be saved, however long it is. */
void frame_watch_add_call(struct frame_watch *watch, const struct frame_call *call,
                          struct frame_count count, const struct frame_position *before,
                          const struct frame_position *after, bool may_be_slow);
/* The frames are counted by another rule from now on. */
void frame_watch_restart(struct frame_watch *watch);

/* Asks for an origin at the start of the next frame. It is there before any record after it. */
static inline void frame_watch_want_origin(struct frame_watch *watch)
{
    if (!watch->has_origin && !watch->wants_origin)
        watch->wants_origin = true;
}

bool frame_watch_take_origin(struct frame_watch *watch, struct frame_origin *origin);
bool frame_watch_take_slow_frame(struct frame_watch *watch, struct watched_frame *slow);
