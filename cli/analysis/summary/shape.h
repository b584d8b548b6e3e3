/*
 * What a first pass over a capture learns about its frames: where the start-up ends, and whether
 * the frames after it repeat. docs/reading-the-numbers.md has the rules.
 *
 * The start-up is told by its work alone, so two runs of one program agree on it. The warm-up also
 * goes by times, and is therefore for people and never for a gate.
 */
#pragma once

#include "cli/analysis/scopes/stream.h"

/* Counts of frames cover only the complete frames that the options select. */
struct run_shape {
    bool is_whole;   /* the pass reached the end of the run */
    uint64_t frames; /* that it saw */
    bool has_budget;
    uint64_t unsampled_frames; /* further ones, which it is known to have left out */
    uint64_t first_frame;      /* the number of the first of either */
    bool has_start; /* they begin with the program's first frame; if not, there is no start-up */
    uint64_t startup_frames;   /* the first ones, whose work is unlike that of the later frames */
    uint64_t warmup_frames;    /* those, and the unusually slow ones that follow at once */
    uint64_t first_warm_frame; /* the number of the frame after those */
    double warmup_gpu_ns, warmup_cpu_ns; /* their total times; NaN if not measured */
    /* The first frame that can be late. It is in the warm-up if that had reached the usual pace. */
    uint64_t first_paced_frame;
    uint64_t idle_end_frames; /* the last ones, if they draw and dispatch nothing */
    bool has_unusual_end;     /* the frame before those is unlike the others */
    /* Between the start-up and the idle end, the counts of all paths repeat every this many frames.
     * 0 if they do not, or if frames are missing that might differ. */
    uint64_t cycle;
    /* At least two thirds of the frames after the start-up have equal paths. */
    bool frames_are_alike;
    bool never_presents; /* each submit stands in for a frame, and no window is known */
};

/* Some of the frames that a shape covers, counted from 0. */
struct frame_span {
    uint64_t first, count;
};

/* The frames between the start-up and the idle end, cut to whole cycles. */
static inline struct frame_span shape_steady_frames(const struct run_shape *shape)
{
    uint64_t count = shape->frames - shape->startup_frames - shape->idle_end_frames;
    return (struct frame_span){shape->startup_frames,
                               shape->cycle ? count - count % shape->cycle : count};
}

/* A baseline also stores an ordinary first frame, in case that of a later run is not. */
static inline uint64_t shape_stored_startup(const struct run_shape *shape)
{
    return shape->startup_frames > 0 ? shape->startup_frames : shape->has_start;
}

/* Whether the frames are only submits of unlike work, so that totals say more than their means. */
static inline bool shape_goes_by_run(const struct run_shape *shape)
{
    return shape->never_presents && !shape->frames_are_alike;
}

struct shape_survey;

/* Returns NULL when memory runs out. */
struct shape_survey *shape_survey_create(const struct scope_stream *stream);
/* Accepts NULL. */
void shape_survey_destroy(struct shape_survey *survey);

/* The functions below return false when memory runs out. */

/* Adds a frame with merged paths, or the next part of one. */
bool shape_survey_add(struct shape_survey *survey, const struct scope_frame *frame);
bool shape_survey_close(struct shape_survey *survey, bool is_whole, struct run_shape *shape);
