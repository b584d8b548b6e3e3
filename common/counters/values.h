/*
 * Turns the sums of a scope into the values of its measured counters. The capture reader and the
 * API both use this module, so they agree on every value, on when it is absent, and on the reasons.
 * Derived counters are then computed from these values by formula_evaluate().
 *
 * values_read() gives any one counter. The reader fills millions of rows, so it sorts its columns
 * by kind once and calls the functions for each kind, which are inline for that reason.
 */
#pragma once

#include "common/counters/counter.h"
#include "common/model/kinds.h"
#include "common/model/span.h"
#include "common/model/sum.h"

/* What was measured for one scope, sample or frame. */
struct scope_sums {
    const struct sum_layout *layout;
    const struct segment_sum *counts;
    const struct span *gpu_time;
    const struct span *cpu_time; /* needed only for the counters with COUNTER_FRAMES_ONLY */
    uint32_t flags;              /* the scope's own flags, which may explain an absent value */
};

struct counter_value {
    uint64_t bits;    /* as the counter's type says; 0 if the value is absent */
    uint32_t reasons; /* 0 if the value is present; otherwise the scope flags that say why not */
};

/* The entry of a `struct sum_layout` that sums this hardware counter. */
static inline struct hardware_slot hardware_slot_of(const struct counter *counter)
{
    return (struct hardware_slot){counter->index, counter->definition.type == TYPE_FLOAT64};
}

/* Reads a measured counter. A hardware or shader counter must be in the layout. */
struct counter_value values_read(const struct scope_sums *sums, const struct counter *counter);

/* Reads the hardware or shader counter that has this slot in the layout. */
struct counter_value values_hardware(const struct scope_sums *sums, const struct counter *counter,
                                     uint32_t slot);
struct counter_value values_gpu_busy(const struct scope_sums *sums);

/*
 * Whether this is a shader counter that every segment has measured. As with a statistic, a sum of
 * no segments is 0.
 */
static inline bool values_has_shader_counts(const struct segment_sum *sum,
                                            const struct counter *counter, uint32_t slot)
{
    return counter->definition.source == SOURCE_SHADER &&
           sum->hardware[slot].segments == sum->segments;
}

/* An absent value always has a reason, even if the flags give none. */
static inline struct counter_value values_absent(uint32_t flags)
{
    flags &= SCOPE_FLAGS_REASONS;
    return (struct counter_value){.reasons = flags ? flags : (uint32_t)SCOPE_NOT_SAMPLED};
}

/* The SUM_SLOT_BIT()s of the slots of `counts->counts` that are valid as they stand. */
static inline uint32_t values_present_counts(const struct scope_sums *sums)
{
    return ~sums->counts->missing;
}

/* The value of every other slot. A fault of the scope's timestamps does not explain a count. */
static inline struct counter_value values_absent_count(const struct scope_sums *sums)
{
    const uint32_t time_reasons = SCOPE_FLAGS_OF_TIMES | SCOPE_OTHER_PASS;
    return values_absent(sums->counts->flags | (sums->flags & ~time_reasons));
}

static inline struct counter_value values_gpu_time(const struct scope_sums *sums)
{
    const struct span *time = sums->gpu_time;
    return time->absent ? values_absent(time->flags | sums->flags)
                        : (struct counter_value){.bits = time->busy_ns};
}

static inline struct counter_value values_cpu_time(const struct scope_sums *sums)
{
    const struct span *time = sums->cpu_time;
    return time->absent ? values_absent(time->flags)
                        : (struct counter_value){.bits = time->busy_ns};
}

/*
 * Whether the counter is the GPU time, or is computed from it. A formula of that kind has no value
 * for a frame with SCOPE_PARTIAL, whose counts cover more work than its time does.
 */
bool values_need_gpu_time(const struct counter *counter);

/*
 * The share of `cpu_ns` in which the GPU had work. It is at most 100: with several frames in
 * flight, the GPU may take longer over a frame than the CPU took to issue it. NaN gives NaN.
 */
static inline double gpu_busy_percent(double gpu_ns, double cpu_ns)
{
    return gpu_ns >= cpu_ns ? 100 : 100 * gpu_ns / cpu_ns;
}
