/*
 * Opens a device's capture with its description of the run, and reports the layer's own cost to it.
 */
#pragma once

#include "common/format/writer.h"

struct device;
struct queue;

/* Of a capture that begins in mid-run. */
struct capture_start {
    struct capture_origin origin;
    uint64_t first_frame; /* a reader leaves out the earlier ones */
};

/* NULL if none can be written, which is logged. `start` is NULL for the start of the run. */
struct capture_writer *device_capture_open(struct device *device, const struct queue *queues,
                                           uint32_t queue_count,
                                           const struct capture_target *target,
                                           const struct capture_start *start);
void device_capture_write_cost(struct device *device, struct capture_writer *writer,
                               uint64_t worker_cpu_ns);
