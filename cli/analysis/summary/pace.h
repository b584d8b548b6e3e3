/*
 * What sets the pace of a run's frames, and what happened in the longest of them. This is plain
 * data: pace_builder.h fills it, and verdict.h and late_findings.h put it into words.
 *
 * A value that is not known is NaN.
 */
#pragma once

#include <stddef.h>

#include "cli/analysis/scopes/swapchain_facts.h"
#include "common/model/calls.h"

#define LATE_FRAMES_MAX 5

/* The first values are the render thread's time in each enum call_class. */
enum pace_value {
    PACE_OUTSIDE = CALL_CLASS_COUNT, /* the rest of the render thread's time */
    PACE_LENGTH,
    PACE_GPU_TIME,    /* of the frame's own work, which may run later */
    PACE_GPU_BUSY,    /* the time in the frame at which the GPU ran any work */
    PACE_GPU_HELD,    /* the time in the frame at which it had work, and ran none */
    PACE_OTHER_WAITS, /* of the other threads, together */
    PACE_ALLOCATED_BYTES,
    PACE_UPLOAD_BYTES,
    PACE_DOWNLOAD_BYTES,
    PACE_TRANSFER_BYTES,
    PACE_VALUE_COUNT,
};

struct frame_pace {
    uint64_t number;
    uint64_t begin_ns, end_ns; /* on CLOCK_MONOTONIC */
    double values[PACE_VALUE_COUNT];
    /* A queue without timestamps may have worked in it, so the GPU's values are lower bounds. */
    bool is_partial;
    /* Of the pipelines that were first submitted in it. Only late frames have these. */
    uint64_t first_uses;
    const char *first_used_pipeline;
};

static inline double pace_waits(const double values[PACE_VALUE_COUNT])
{
    return values[CALL_CLASS_WAIT_GPU] + values[CALL_CLASS_WAIT_DISPLAY];
}

static inline bool frame_pace_has_calls(const struct frame_pace *frame)
{
    return frame->values[PACE_OUTSIDE] >= 0;
}

struct late_frame {
    struct frame_pace own;
    /* The frame in flight whose work kept the GPU busy longest in this one; it may be this one. */
    struct frame_pace awaited;
    double recent_gpu_time; /* the longest of the frames that may be in flight */
    struct call_amounts on_render_thread[CALL_TYPE_COUNT], on_other_threads[CALL_TYPE_COUNT];
};

enum pace_limit {
    LIMIT_GPU,
    LIMIT_DISPLAY,
    LIMIT_CPU,
    LIMIT_NOT_GPU, /* the display or the CPU: the frame's calls are not known */
    LIMIT_UNKNOWN, /* it may be a queue without timestamps */
    LIMIT_COUNT,
};

/* The frames that one thing limits. */
struct limit_totals {
    uint64_t frames;
    double means[PACE_VALUE_COUNT]; /* over the frames that have the value */
};

/* The longest first. Some of them may be on time. */
struct late_frames {
    struct late_frame items[LATE_FRAMES_MAX];
    size_t count;
};

struct run_pace {
    /*
     * A software driver runs the work, or waits for it, inside a submit or a present. So its long
     * submits count as waits for the GPU, and time in a present is no sign of vertical sync.
     */
    bool is_software;
    struct limit_totals limits[LIMIT_COUNT]; /* of the frames after the warm-up */
    double medians[PACE_VALUE_COUNT];        /* of the same frames */
    struct swapchain_facts swapchain;        /* of the last present */
    /* The frames that mostly wait have a list of their own, so periodic work hides no others. */
    struct late_frames waiting, working;
    double late_count;          /* of all late frames after the warm-up */
    bool is_late_count_sampled; /* the run is so long that it is an estimate */
};
