/*
 * The benchmark's frame: many identical draws or dispatches, or a game's mix of both. With one
 * frame in flight, recording, submitting and waiting are in series, so whatever a layer adds to any
 * of the three shows in the frame's time.
 *
 * The workload can also place queries by hand, as a careful engine would. That is the least that a
 * layer could cost for the same measurements.
 */
#pragma once

#include "tests/apps/kit/kit.h"

enum workload_work {
    WORK_DRAWS,
    WORK_DISPATCHES,
    /* Each pass has a label, a full-screen draw, small draws that change the pipeline, and after it
     * two small dispatches between barriers. */
    WORK_GAME,
    WORK_STATES,   /* in place of each command, it sets one piece of dynamic state */
    WORK_POLLS,    /* no commands: in place of recording each, it asks for the status of a fence */
    WORK_RESOURCES /* in place of each, it makes, binds, names and destroys a buffer */
};
enum workload_queries {
    QUERIES_NONE,
    QUERIES_BUFFER,
    QUERIES_PASS,
    QUERIES_COMMAND
};
enum workload_statistics {
    STATISTICS_NONE,
    STATISTICS_OWN,
    STATISTICS_ALL
};
enum workload_read {
    READ_COPY,
    READ_HOST
};

/* All of one type, so that one table can parse them. */
struct workload_options {
    uint32_t work;    /* enum workload_work */
    uint32_t submits; /* calls in a frame */
    uint32_t threads; /* each records `buffers` command buffers of each submit */
    uint32_t buffers;
    uint32_t in_flight; /* frames */
    uint32_t passes;    /* per command buffer; for dispatches, runs with one pipeline */
    uint32_t commands;  /* in a pass */
    uint32_t vertices;  /* in a draw */
    uint32_t size;      /* of a triangle, in hundredths of a pixel */
    uint32_t loops;     /* of arithmetic in each fragment of a game's lightest full-screen draw */

    uint32_t queries;     /* enum workload_queries: what gets a timestamp by hand */
    uint32_t statistics;  /* enum workload_statistics: the 6 that its draws move, or all 11 */
    uint32_t one_pass_in; /* 1 pass in N gets QUERIES_COMMAND, in rotation; others QUERIES_PASS */
    uint32_t isolate;     /* full barriers between the passes */
    uint32_t read;        /* enum workload_read: how the results reach the host */
};

#define GAME_EFFECTS 8

/* Threads may share it. Its Vulkan objects belong to the kit. */
struct workload {
    struct workload_options options;
    struct kit *kit;
    struct kit_pass pass;
    VkPipeline pipelines[2];                      /* passes alternate between them */
    VkPipeline effects[GAME_EFFECTS], kernels[2]; /* a game's full-screen draws and dispatches */
    VkQueryPipelineStatisticFlags statistics;
    uint32_t timestamps_per_edge;
    VkFence polled;
    /* The device's own pointers, as engines use: the loader's would add a jump to each call. */
    PFN_vkCmdBindPipeline bind;
    PFN_vkCmdDraw draw;
    PFN_vkCmdDispatch dispatch;
    PFN_vkCmdSetScissor set_scissor;
    PFN_vkCmdSetStencilReference set_stencil;
    PFN_vkCmdWriteTimestamp write_timestamp;
    PFN_vkCmdBeginQuery begin_query;
    PFN_vkCmdEndQuery end_query;
    PFN_vkGetFenceStatus fence_status;
};

/* A query pool and the place for its results. */
struct query_range {
    VkQueryPool pool;      /* VK_NULL_HANDLE: none wanted */
    uint32_t count;        /* queries that one recording uses */
    uint32_t result_count; /* values per query */
    struct kit_buffer results;
};

/* One command buffer with its queries. */
struct workload_buffer {
    VkCommandBuffer commands;
    uint32_t first_pass; /* the number of its first pass in the frame */
    struct query_range timestamps, counts;
};

/* Creates the kit as well. */
void workload_init(struct workload *workload, const struct workload_options *options);
void workload_finish(struct workload *workload);

void workload_init_buffer(const struct workload *workload, struct workload_buffer *buffer,
                          VkCommandPool pool, uint32_t index_in_frame);
void workload_record(const struct workload *workload, const struct workload_buffer *buffer,
                     uint32_t frame);
/* Brings the results to the host, once the buffer has run. */
void workload_read(const struct workload *workload, const struct workload_buffer *buffer);
/*
 * Ends the program unless the results match the work, so that the hand-placed queries cannot look
 * cheap by measuring less.
 */
void workload_check(const struct workload *workload, const struct workload_buffer *buffer);
