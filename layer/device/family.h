/* One queue family: what can be measured on it, and the query slots and staging memory for that. */
#pragma once

#include "layer/device/ring.h"
#include "layer/device/slots.h"

/* The queries that are recorded into one command buffer. */
struct sampling {
    bool time;
    uint32_t builtins;            /* BUILTIN_BIT()s of the pipeline statistics and of occlusion */
    struct slot_source *hardware; /* the source of performance queries, or NULL */
    bool shaders;                 /* counting twins are bound */
};

struct family {
    struct device *device;
    uint32_t index;
    VkQueueFlags flags;
    uint32_t timestamp_bits;
    uint32_t queue_count; /* the queues that the program created */
    /* Whether it can copy query results, which needs graphics or compute
     * (VUID-vkCmdCopyQueryPoolResults-commandBuffer-cmdpool). On other families the host resets and
     * reads the slots. */
    bool copies;
    bool has_timestamps; /* it writes timestamps, and the layer can reset and read them */
    uint32_t countable;  /* BUILTIN_BIT()s that its queries can count */

    struct sampling *counter_passes; /* one for each counter pass of the device's plan */
    struct slot_store slots;
    /* For the results of secondaries that their primary saves; see `struct child`. */
    struct ring staging;
};

void family_init(struct family *family, struct device *device, uint32_t index,
                 const VkQueueFamilyProperties *properties);
/* Fills `counter_passes` from the device's plan. False when memory runs out. */
bool family_plan(struct family *family);
void family_finish(struct family *family);
