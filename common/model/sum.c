#include "common/model/sum.h"

#include "common/model/kinds.h"

size_t segment_sum_size(const struct sum_layout *layout)
{
    return sizeof(struct segment_sum) + layout->hardware_count * sizeof(struct hardware_sum);
}

static void add_hardware(struct segment_sum *sum, const struct sum_layout *layout, uint32_t slot,
                         struct hardware_sum part)
{
    struct hardware_sum *total = &sum->hardware[slot];
    if (layout->hardware[slot].is_float) {
        union {
            uint64_t bits;
            double number;
        } left = {total->bits}, right = {part.bits};
        left.number += right.number;
        total->bits = left.bits;
    } else {
        total->bits += part.bits;
    }
    total->segments += part.segments;
}

uint32_t sum_layout_find(const struct sum_layout *layout, uint32_t counter)
{
    uint32_t low = 0, high = layout->hardware_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (layout->hardware[middle].counter == counter)
            return middle;
        if (layout->hardware[middle].counter < counter)
            low = middle + 1;
        else
            high = middle;
    }
    return layout->hardware_count;
}

/* Returns how many of the layout's hardware counters the set measured. */
static uint32_t add_hardware_set(struct segment_sum *sum, const struct sum_layout *layout,
                                 const struct hardware_set *set, const uint64_t *values)
{
    uint32_t found = 0;
    for (uint32_t i = 0; i < set->count; i++) {
        uint32_t slot = sum_layout_find(layout, set->counters[i]);
        if (slot < layout->hardware_count) {
            add_hardware(sum, layout, slot, (struct hardware_sum){values[i], 1});
            found++;
        }
    }
    return found;
}

/* Barriers that no work follows have a segment of their own, which no counter needs to measure. */
static bool has_only_barriers(const struct event *event)
{
    const struct event_segment *segment = &event->segment;
    return segment->cpu_counts[CPU_BARRIERS] && !segment->cpu_counts[CPU_DRAWS] &&
           !segment->cpu_counts[CPU_DISPATCHES] && !segment->hardware &&
           !(segment->measured | segment->missing | segment->missing_cpu_counters | event->flags);
}

void segment_sum_add(struct segment_sum *sum, const struct sum_layout *layout,
                     const struct event *event)
{
    const struct event_segment *segment = &event->segment;
    const uint64_t *value = segment->values;
    for (size_t i = 0; i < CPU_COUNTER_COUNT; i++)
        sum->counts[SUM_CPU_SLOT(i)] += segment->cpu_counts[i];
    if (has_only_barriers(event))
        return;
    sum->segments++;
    for (uint32_t left = segment->measured & BUILTIN_ALL; left; left &= left - 1)
        sum->counts[__builtin_ctz(left)] += *value++;

    uint32_t hardware = 0;
    if (segment->hardware) {
        hardware = add_hardware_set(sum, layout, segment->hardware, value);
        sum->shader_balance += segment->shader_balance;
    }
    uint32_t missing_cpu_slots = event->flags & (SCOPE_UNKNOWN_COMMAND | SCOPE_INCOMPLETE)
                                     ? SUM_CPU_SLOTS
                                     : segment->missing_cpu_counters << SUM_CPU_SLOT(0);
    bool is_incomplete = missing_cpu_slots || (segment->missing & layout->builtins) ||
                         hardware < layout->hardware_count;
    sum->missing |= segment->missing | missing_cpu_slots;
    sum->flags |= is_incomplete ? event->flags : event->flags & SCOPE_FLAGS_REMARKS;
}

void segment_sum_merge(struct segment_sum *sum, const struct sum_layout *layout,
                       const struct segment_sum *part)
{
    sum->segments += part->segments;
    sum->shader_balance += part->shader_balance;
#pragma GCC unroll 32
    for (size_t i = 0; i < SUM_SLOT_COUNT; i++)
        sum->counts[i] += part->counts[i];
    sum->missing |= part->missing;
    sum->flags |= part->flags;
    for (uint32_t slot = 0; slot < layout->hardware_count; slot++) {
        if (part->hardware[slot].segments)
            add_hardware(sum, layout, slot, part->hardware[slot]);
    }
}

void segment_sum_add_unknown(struct segment_sum *sum, uint32_t flags)
{
    sum->segments++;
    sum->missing = SUM_ALL_SLOTS;
    sum->flags |= flags;
}
