/*
 * The one table through which recording, submitting and the worker call the C API's implementation,
 * which they may not include. Each device points to it.
 *
 * The functions are called only for a recording or an execution that the API has touched. A program
 * that does not use the API pays for one test at each of these places.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct device;
struct execution;
struct frame_tree;
struct queue;
struct recorder;
struct recording;
struct submitted_cmdbuf;
struct submission;
struct event_buffer;

struct api_callbacks {
    /* On a device that has collectors, since the secondary may run in one of their frames. */
    void (*begin_secondary)(struct recorder *r);
    /* A primary executes a secondary that has samples. */
    void (*execute_secondary)(struct recorder *r, const struct recording *secondary);
    /* At vkEndCommandBuffer, before the last timestamp. Closes the samples that are still open. */
    void (*end_recording)(struct recorder *r);
    /* The command buffer was reset or freed, so the program cannot submit this recording again. */
    void (*abandon_recording)(struct recorder *r);
    /* The last holder of the recording empties it. This may run on any thread. */
    void (*clear_recording)(struct recording *recording);

    /*
     * Runs before the driver gets the command buffers, because another thread may reset them as
     * soon as they finish. Returns NULL if `is_measured` is false or memory runs out; the samples
     * of this submit then have no results.
     */
    struct submission *(*create_submission)(struct queue *queue,
                                            const struct submitted_cmdbuf *cmdbufs, size_t count,
                                            bool is_measured);
    /* The work was not queued, or its results will not be collected. */
    void (*cancel_submission)(struct submission *submission);

    /*
     * Runs on the worker, before the record goes to the capture. Sums the events for each sample,
     * and gives the samples' scopes their names.
     */
    void (*collect)(struct device *device, struct execution *execution,
                    struct event_buffer *buffer);
    /* Runs on the worker, once the program reads frames. Takes over a finished frame's tree. */
    void (*publish_frame)(struct device *device, struct frame_tree *tree);
};
