#include "layer/worker/memory_writer.h"

#include <string.h>

#include "common/format/memory_records.h"
#include "common/format/writer.h"
#include "layer/device/device.h"

#define BUDGET_PERIOD_NS NS_PER_SECOND
#define BUDGET_PERIOD_MIN_NS (NS_PER_SECOND / 20)

_Static_assert(MEMORY_HEAPS_MAX == VK_MAX_MEMORY_HEAPS, "a capture has room for every heap");

static bool write_heaps(struct memory_writer *state, struct device *device,
                        const struct memory_table *table, struct capture_writer *writer)
{
    if (state->heaps_id && memcmp(&state->losses, &table->losses, sizeof(state->losses)) == 0)
        return false;
    if (!state->heaps_id)
        state->heaps_id = object_log_new_id(&device->object_log, CAPTURE_OBJECT_HEAPS);
    state->losses = table->losses;
    struct memory_heaps heaps = {.count = device->memory.memoryHeapCount, .losses = table->losses};
    for (uint32_t i = 0; i < heaps.count; i++) {
        heaps.heaps[i].size = device->memory.memoryHeaps[i].size;
        heaps.heaps[i].flags = device->memory.memoryHeaps[i].flags;
    }
    memory_heaps_write(writer, state->heaps_id, &heaps);
    return true;
}

static bool budget_is_due(const struct memory_writer *state, const struct memory_table *table,
                          uint64_t now)
{
    if (now - state->asked_ns < BUDGET_PERIOD_MIN_NS || table->losses.stopped_ns)
        return false;
    /* A paused capture gets no samples. */
    bool is_sampling = table->sampled_ns > state->budget_ns;
    bool has_risen = false;
    for (size_t i = 0; i < MEMORY_HEAPS_MAX; i++)
        has_risen |= table->heap_bytes[i] > state->highest_bytes[i];
    return is_sampling && (has_risen || table->sampled_ns - state->budget_ns >= BUDGET_PERIOD_NS);
}

static bool write_budget(struct memory_writer *state, struct device *device,
                         const struct memory_table *table, struct capture_writer *writer)
{
    uint64_t now = os_monotonic_ns();
    if (!device->has_memory_budget || !capture_writer_is_live(writer) ||
        !budget_is_due(state, table, now))
        return false;
    state->asked_ns = now;
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budget = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 all = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, .pNext = &budget};
    device->instance->physical.get_memory2(device->physical_device, &all);

    struct budget_sample sample = {.time_ns = now, .count = device->memory.memoryHeapCount};
    uint64_t allocated = 0;
    for (uint32_t i = 0; i < sample.count; i++) {
        sample.heaps[i] =
            (struct heap_budget){budget.heapBudget[i], budget.heapUsage[i], table->heap_bytes[i]};
        allocated += table->heap_bytes[i];
    }
    /* If the program has allocated or freed meanwhile, the figures do not belong together. */
    if (allocated != device->memory_log.allocated_bytes)
        return false;
    for (uint32_t i = 0; i < sample.count; i++) {
        if (table->heap_bytes[i] > state->highest_bytes[i])
            state->highest_bytes[i] = table->heap_bytes[i];
    }
    state->budget_ns = table->sampled_ns;
    budget_sample_write(writer, &sample);
    return true;
}

bool memory_writer_run(struct memory_writer *state, struct device *device,
                       struct capture_writer *writer, bool is_last)
{
    struct memory_table *table = memory_log_take_table(&device->memory_log);
    if (!table)
        return false;
    bool has_written = write_heaps(state, device, table, writer);
    has_written |= !is_last && write_budget(state, device, table, writer);
    has_written |= memory_table_write(table, &device->object_log, writer, is_last);
    memory_log_return_table(&device->memory_log);
    return has_written;
}
