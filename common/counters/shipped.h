/*
 * The counters that vktally itself defines. Every catalog begins with them, in this order:
 *
 *   1. `enum builtin_counter` and `enum fixed_counter`, whose constants are their indices;
 *   2. the derived counters of the first release;
 *   3. the counters of cpu_counters.h that follow `draws` and `dispatches`;
 *   4. the derived counters that were added later, whose formulas may use those of 3;
 *   5. the group `shader`: the counters of shader_counters.h, and then those derived from them;
 *   6. the counters that the reader gives a frame from its calls, which no capture describes.
 *
 * Scripts rely on their names, so none is ever renamed or removed.
 */
#pragma once

#include "common/counters/counter.h"
#include "common/counters/shader_counters.h"
#include "common/model/cpu_counters.h"

/* The number of counters in 1 and 2. See catalog_in_public_order(). */
#define SHIPPED_IN_FIRST_RELEASE (COUNTER_FIXED_COUNT + 14)
/* The number of counters in 1 to 4. */
#define SHIPPED_FIRST_SHADER (SHIPPED_IN_FIRST_RELEASE + CPU_COUNTER_COUNT - 2 + 1)

/* The indices of 6. */
enum frame_counter {
    COUNTER_WAIT_GPU_NS = SHIPPED_FIRST_SHADER + SHADER_COUNTER_COUNT + 4,
    COUNTER_WAIT_DISPLAY_NS,
    COUNTER_COMPILE_NS,
    COUNTER_DEVICE_MEMORY_BYTES,
};

uint32_t shipped_count(void);
/* Whether it is one of 3 to 6. */
static inline bool shipped_is_added(uint32_t index)
{
    return index >= SHIPPED_IN_FIRST_RELEASE && index < shipped_count();
}

/* This one count need not repeat: it depends on how the GPU puts invocations into subgroups. */
static inline bool shipped_is_issued_lanes(uint32_t index)
{
    return index == SHIPPED_FIRST_SHADER + SHADER_COUNTER_ISSUED_LANES;
}

/* Runs are compared by the worst frame of these two, which a mean would hide. */
static inline bool shipped_goes_by_peak(uint32_t index)
{
    return index == COUNTER_COMPILE_NS || index == COUNTER_DEVICE_MEMORY_BYTES;
}

/* The index of one of 3. */
uint32_t shipped_index_of_added(enum cpu_counter counter);
/* The definition has no queue families yet. */
struct counter_definition shipped_definition(uint32_t index);
/* The counter's place in `segment_sum.counts`, or COUNTER_NONE. */
uint32_t shipped_sum_slot(uint32_t index);
