#include "common/counters/values.h"

#include <string.h>

#include "common/counters/formula.h"

/* An absent count that also has a reason which applies to this counter alone. */
static struct counter_value absent_because(const struct scope_sums *sums, uint32_t reason)
{
    struct scope_sums with_reason = *sums;
    with_reason.flags |= reason;
    return values_absent_count(&with_reason);
}

struct counter_value values_hardware(const struct scope_sums *sums, const struct counter *counter,
                                     uint32_t slot)
{
    const struct segment_sum *sum = sums->counts;
    const struct hardware_sum *total = &sum->hardware[slot];
    if (values_has_shader_counts(sum, counter, slot)) {
        return sum->shader_balance ? (struct counter_value){.reasons = SCOPE_SHARED_SHADER}
                                   : (struct counter_value){.bits = total->bits};
    }
    if (total->segments == 0 || total->segments != sum->segments)
        return absent_because(sums, sum->flags & SCOPE_FLAGS_REASONS ? 0 : SCOPE_UNSUPPORTED);
    if (total->segments > 1 && counter->definition.merge != MERGE_SUM)
        return absent_because(sums, SCOPE_NOT_ADDITIVE);
    if (!isfinite(counter_value_as_double(counter->definition.type, total->bits)))
        return absent_because(sums, SCOPE_UNSUPPORTED);
    return (struct counter_value){.bits = total->bits};
}

struct counter_value values_gpu_busy(const struct scope_sums *sums)
{
    struct counter_value gpu = values_gpu_time(sums), cpu = values_cpu_time(sums);
    struct counter_value busy = {.reasons = gpu.reasons | cpu.reasons};
    if (!busy.reasons) {
        double percent = gpu_busy_percent((double)gpu.bits, (double)cpu.bits);
        memcpy(&busy.bits, &percent, sizeof(percent));
    }
    return busy;
}

static bool is_gpu_time(uint32_t index)
{
    return index == COUNTER_GPU_TIME_NS || index == COUNTER_GPU_BUSY_PERCENT;
}

bool values_need_gpu_time(const struct counter *counter)
{
    bool needs = is_gpu_time(counter->index);
    for (uint32_t i = 0; counter->formula && i < counter->formula->input_count; i++)
        needs |= is_gpu_time(counter->formula->inputs[i]);
    return needs;
}

struct counter_value values_read(const struct scope_sums *sums, const struct counter *counter)
{
    if (counter->sum_slot != COUNTER_NONE) {
        return values_present_counts(sums) & SUM_SLOT_BIT(counter->sum_slot)
                   ? (struct counter_value){.bits = sums->counts->counts[counter->sum_slot]}
                   : values_absent_count(sums);
    }
    switch (counter->index) {
    case COUNTER_GPU_TIME_NS:
        return values_gpu_time(sums);
    case COUNTER_CPU_TIME_NS:
        return values_cpu_time(sums);
    case COUNTER_GPU_BUSY_PERCENT:
        return values_gpu_busy(sums);
    default:
        return values_hardware(sums, counter, sum_layout_find(sums->layout, counter->index));
    }
}
