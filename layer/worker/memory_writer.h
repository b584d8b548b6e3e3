/*
 * Writes the program's allocations, buffers and images to the capture, and asks the driver for its
 * budget: once a second, and sooner when a heap holds more than at any sample before.
 */
#pragma once

#include "common/model/device_memory.h"

struct capture_writer;
struct device;

/* Start with all zeros. */
struct memory_writer {
    uint64_t heaps_id;
    struct memory_losses losses; /* as the capture has them */
    uint64_t asked_ns;           /* when the driver was last asked for its budget */
    uint64_t budget_ns;          /* the table's `sampled_ns` at the last sample */
    uint64_t highest_bytes[MEMORY_HEAPS_MAX];
};

/*
 * Returns whether it wrote anything. `writer` may be NULL. With `is_last` it calls no Vulkan, since
 * the driver may be unloaded.
 */
bool memory_writer_run(struct memory_writer *state, struct device *device,
                       struct capture_writer *writer, bool is_last);
