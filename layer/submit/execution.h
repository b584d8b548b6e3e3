/*
 * One call of the program on a queue. For a submit, it holds one execution of each command buffer,
 * and the command buffers, the fence and the result memory that the layer added. A `struct
 * execution` is recycled together with those objects.
 */
#pragma once

#include "layer/device/frame_progress.h"
#include "layer/submit/shared_shaders.h"

/* One command buffer of a submit call. */
struct submitted_cmdbuf {
    struct recording *recording;
    const char *name;
    uint64_t object;          /* see late_name.h */
    uint32_t batch, position; /* in the call */
    uint64_t offset;          /* among the execution's results */
    uint32_t why_lost;        /* why it has no results, as a scope flag */
    bool in_suspension; /* a render pass is suspended before it, so nothing may be injected there */
    bool follows_boundary;         /* an earlier batch of the call ended a frame */
    bool starts_group, ends_group; /* of command buffers that share one reset and one copy */
    bool has_begin_timestamp, has_end_timestamp;
    struct slot begin_timestamp, end_timestamp; /* written by the injected command buffers */
    struct slot arming_query; /* the same, if it has a pool; see `only_primaries_arm_counters` */
};

struct execution {
    struct execution *next;
    struct record record;
    struct frame_place place;
    /* Its record is part of the sampled frames. Otherwise only the API's samples want it. */
    bool captured;
    bool has_samples;
    struct submission *submission; /* the API's, until it is collected; or NULL */
    /* The timestamps of the injected command buffers, whose results come first, and the label edges
     * that precede the program's command buffers. It also has the counted shaders of them all. */
    struct recording *layer_recording;
    ARRAY(struct submitted_cmdbuf) cmdbufs;
    uint64_t result_count;
    struct ring_region results;
    /* A value that the last injected command buffer writes after the results. A lost device may
     * signal the fence of work that never ran, so the worker checks for this value. */
    uint64_t sentinel;
    struct host_read *host_results;

    ARRAY(VkCommandBuffer) injected_cmdbufs;
    size_t injected_used;
    VkFence fence;
    bool is_polled;       /* it has no fence, and only `host_results`; see self_timed.h */
    bool on_gpu;          /* it was submitted, and has results to wait for */
    bool fence_submitted; /* its fence must be reset before it is used again */
    bool is_finished;
    struct shader_user shader_user;
};

/* NULL when memory runs out. */
struct execution *execution_create(struct family *family);
void execution_destroy(struct execution *execution);

/* Call it once the fence has signalled. If the reset fails, `fence_submitted` stays set. */
bool execution_reset_fence(struct execution *execution);
/* For the worker: the device was lost before its work finished, so it has no results. */
void execution_mark_lost(struct execution *execution);
/* Releases the execution's recordings and results. None of its work may be pending. */
void execution_clear(struct execution *execution);
