/*
 * Tells the worker which records make up each frame, once the program reads frames through the API.
 * Queues finish in any order, so the worker knows that a frame is whole only by counting: the call
 * that ends a frame says how many records the frame has.
 *
 * frames.c calls these functions under its lock.
 */
#pragma once

#include "common/model/position.h"

/* The frame number alone is not unique, because `auto` may begin to count again by another rule. */
struct frame_id {
    uint32_t numbering; /* how often that has happened */
    uint64_t number;
};

static inline bool frame_id_is_before(struct frame_id first, struct frame_id second)
{
    return first.numbering != second.numbering ? first.numbering < second.numbering
                                               : first.number < second.number;
}

static inline struct frame_id frame_id_after(struct frame_id id)
{
    return (struct frame_id){id.numbering, id.number + 1};
}

/* A frame, up to some call. */
struct frame_so_far {
    struct frame_id id;
    uint64_t records; /* that are sent to the worker to be read */
    bool lacks_work;  /* it has a submit without such a record */
    uint64_t from_ns; /* when the call began that ended the frame before; 0 in frame 0 */
};

/* Where one call lies among the frames. */
struct frame_place {
    bool is_read; /* its record counts */
    struct frame_count rule;
    struct frame_so_far first; /* the frame in which it begins, with this call */
    uint64_t last;             /* the last frame that may hold some of its work */
    uint64_t next;             /* it ends the frames before this one */
    uint64_t run_records;      /* the records of the run, with this call */
};

struct frame_progress {
    struct frame_so_far frame;
    struct frame_so_far run; /* all calls as one frame, which is frame 0 of the next numbering */
};

/* Frames are counted by another rule from now on. */
void frame_progress_restart(struct frame_progress *progress);
/* Counts a call, and sets `first` in its place. */
void frame_progress_add_call(struct frame_progress *progress, struct frame_place *place,
                             bool has_work, uint64_t cpu_ns);
/* The latest call has failed, and so ends no frame. Its record still counts. */
void frame_progress_roll_back(struct frame_progress *progress, struct frame_place *place);
