/*
 * Mapped buffers into which the GPU copies query results, or device-local ones to which rewritten
 * shaders add their counts.
 *
 * Regions are allocated from one chunk until it is full. Then a chunk whose regions have all been
 * freed is reused, or a new one is created. So the ring grows with the work in flight, and makes
 * few Vulkan allocations.
 *
 * Any thread may call these functions.
 */
#pragma once

#include <stdbool.h>

#include "common/os/thread.h"
#include "layer/device/vulkan.h"

struct device;

struct ring {
    struct device *device;
    bool for_shaders; /* its regions have a device address, and cannot be read */
    os_mutex lock;
    struct ring_chunk *chunks;
    struct ring_chunk *current;
    uint64_t bytes;
};

/* All zeros is an empty region. */
struct ring_region {
    struct ring_chunk *chunk;
    VkBuffer buffer;
    VkDeviceSize offset, size;
};

void ring_init(struct ring *ring, struct device *device);
void ring_finish(struct ring *ring);
/* Frees the chunks that have no region. */
void ring_trim(struct ring *ring);

/*
 * Allocates room for that many 64-bit results. False at the ring's size limit or when memory runs
 * out.
 */
bool ring_alloc(struct ring *ring, uint64_t result_count, struct ring_region *region);
/* Only for a ring `for_shaders`. */
VkDeviceAddress ring_address(const struct ring_region *region);
/* No pending work may use the region. It is left empty. */
void ring_free(struct ring_region *region);
/*
 * Returns the region's results. Call it after the fence of their copy has signalled. NULL on
 * failure.
 */
const uint64_t *ring_read(struct ring *ring, const struct ring_region *region);
