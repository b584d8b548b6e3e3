/* Workarounds for drivers that behave differently from what the specification suggests. */
#pragma once

#include <stdbool.h>

#include "layer/device/vulkan.h"

struct quirks {
    /* How many timestamps to write at each scope edge. Only the first one is read. Lavapipe takes a
     * timestamp only after it has rasterised the draws that follow it, so a slow draw's time would
     * go to the draw before it. A second timestamp makes it flush. */
    uint32_t timestamps_per_edge;
    /* With multiview, a query's first slot holds the sum of all views. On lavapipe 22.3 the other
     * slots never become available, so nothing may wait for them. */
    bool first_view_has_all;
    /* How many slots after its own a query may overwrite. After a multiview render pass, lavapipe
     * 26 keeps writing one slot per view until the next render pass, also in secondaries. */
    uint32_t spilled_slots;
    /* No timestamp is written inside a render pass; see driver_renders_in_tiles(). */
    bool renders_in_tiles;
    /* RADV switches the hardware counters on for a batch only if one of its primaries begins a
     * performance query itself. */
    bool only_primaries_arm_counters;
};

/* `driver_id` is a VkDriverId, or 0 if it is not known. */
struct quirks quirks_of(uint32_t driver_id, const char *device_name);
