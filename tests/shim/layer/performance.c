/*
 * Simulates VK_KHR_performance_query. Each counter is a simple function of the work, and only a few
 * counters fit in one counter pass.
 */
#include "shim.h"

#include <stdio.h>
#include <string.h>

enum counter {
    COUNTER_VERTICES,
    COUNTER_DRAWS,
    COUNTER_GROUPS,
    COUNTER_BYTES,
    COUNTER_BALANCE,
    COUNTER_LOAD,
    COUNTER_PASS_VERTICES,
    COUNTER_BUFFER_VERTICES,
};

static const struct {
    const char *name, *description;
    VkPerformanceCounterUnitKHR unit;
    VkPerformanceCounterScopeKHR scope;
    VkPerformanceCounterStorageKHR storage;
} counters[COUNTERS_MAX] = {
#define COUNTER(name, description, unit, scope, storage)             \
    {                                                                \
        name, description, VK_PERFORMANCE_COUNTER_UNIT_##unit##_KHR, \
            VK_PERFORMANCE_COUNTER_SCOPE_##scope##_KHR,              \
            VK_PERFORMANCE_COUNTER_STORAGE_##storage##_KHR           \
    }
    COUNTER("Shim vertices", "2^33 for each vertex", GENERIC, COMMAND, UINT64),
    COUNTER("Shim draws", "1 for each draw", GENERIC, COMMAND, UINT32),
    COUNTER("Shim groups", "7 for each workgroup", CYCLES, COMMAND, INT64),
    COUNTER("Shim bytes", "12.25 for each vertex", BYTES, COMMAND, FLOAT64),
    COUNTER("Shim balance", "-1 for each vertex", GENERIC, COMMAND, INT32),
    COUNTER("Shim load", "Always 62.5", PERCENTAGE, COMMAND, FLOAT32),
    COUNTER("Shim pass vertices", "1 for each vertex", GENERIC, RENDER_PASS, UINT64),
    COUNTER("Shim buffer vertices", "1 for each vertex", GENERIC, COMMAND_BUFFER, UINT64),
};

/* A compute family has only one counter, so its index there differs. */
static uint32_t counter_at(VkQueueFlags family, uint32_t index)
{
    return family & VK_QUEUE_GRAPHICS_BIT ? index : COUNTER_GROUPS + index;
}

void performance_write(const struct query_pool *pool, const struct slot *slot, void *results)
{
    const struct work *work = &slot->work;
    for (uint32_t i = 0; i < pool->counter_count; i++) {
        /* The unused half of a 32-bit result is garbage, to catch code that reads 64 bits. */
        VkPerformanceCounterResultKHR result = {.uint64 = UINT64_C(0xA5A5A5A5A5A5A5A5)};
        switch (pool->counters[i]) {
        case COUNTER_VERTICES:
            result.uint64 = work->vertices << 33;
            break;
        case COUNTER_DRAWS:
            result.uint32 = (uint32_t)work->draws;
            break;
        case COUNTER_GROUPS:
            result.int64 = (int64_t)work->groups * 7;
            break;
        case COUNTER_BYTES:
            result.float64 = (double)work->vertices * 12.25;
            break;
        case COUNTER_BALANCE:
            result.int32 = -(int32_t)work->vertices;
            break;
        case COUNTER_LOAD:
            result.float32 = 62.5F;
            break;
        default:
            result.uint64 = work->vertices;
        }
        memcpy((char *)results + i * sizeof result, &result, sizeof result);
    }
}

static uint32_t count_passes(const struct settings *settings, uint32_t counter_count)
{
    return (uint32_t)((counter_count + settings->counters_per_pass - 1) /
                      settings->counters_per_pass);
}

void performance_init_pool(struct query_pool *pool, const VkQueryPoolCreateInfo *info)
{
    const struct device *device = pool->object.device;
    const VkQueryPoolPerformanceCreateInfoKHR *chosen =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR);
    if (!device->has_performance_pools)
        violation("not-offered", "a performance query pool without its feature");
    if (count_passes(&device->settings, chosen->counterIndexCount) != 1)
        violation("counter-passes", "%u counters need the work to be replayed",
                  chosen->counterIndexCount);
    __atomic_fetch_add(&pool->object.device->totals.performance_slots, info->queryCount,
                       __ATOMIC_RELAXED);
    pool->family = chosen->queueFamilyIndex;
    for (uint32_t i = 0; i < chosen->counterIndexCount && i < COUNTERS_MAX; i++)
        pool->counters[pool->counter_count++] =
            counter_at(device->families[pool->family].queueFlags, chosen->pCounterIndices[i]);
}

void performance_use_pool(struct command_buffer *buffer, VkQueryPool handle)
{
    if (buffer->performance_pool && buffer->performance_pool != handle)
        violation("counter-pools", "a command buffer uses two performance query pools");
    buffer->performance_pool = handle;
}

void performance_check_begin(struct command_buffer *buffer, VkQueryPool handle)
{
    const struct query_pool *pool = query_pool_of(handle);
    performance_use_pool(buffer, handle);
    if (!buffer->object.device->holds_profiling_lock)
        violation("counter-lock", "a performance query begins without the profiling lock");
    if (pool->family != buffer->pool->family)
        violation("family", "counters of family %u on %u", pool->family, buffer->pool->family);
    for (uint32_t i = 0; i < pool->counter_count; i++) {
        uint32_t counter = pool->counters[i];
        if ((counter >= COUNTER_PASS_VERTICES && buffer->in_pass) ||
            (counter == COUNTER_BUFFER_VERTICES && buffer->op_count > 0))
            violation("counter-scope", "'%s' cannot begin here", counters[counter].name);
    }
}

static VkResult VKAPI_CALL shim_EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCounters(
    VkPhysicalDevice physical, uint32_t family, uint32_t *count, VkPerformanceCounterKHR *out,
    VkPerformanceCounterDescriptionKHR *texts)
{
    VkQueueFlags flags = instance_of(physical)->settings.families[family].queueFlags;
    uint32_t total =
        flags & VK_QUEUE_GRAPHICS_BIT ? COUNTERS_MAX : !!(flags & VK_QUEUE_COMPUTE_BIT);
    if ((!out && !texts) || *count > total)
        *count = total;
    for (uint32_t i = 0; i < *count; i++) {
        uint32_t counter = counter_at(flags, i);
        if (out) {
            out[i].unit = counters[counter].unit;
            out[i].scope = counters[counter].scope;
            out[i].storage = counters[counter].storage;
            memset(out[i].uuid, (int)counter + 1, VK_UUID_SIZE);
        }
        if (texts) {
            texts[i].flags = 0;
            snprintf(texts[i].name, VK_MAX_DESCRIPTION_SIZE, "%s", counters[counter].name);
            snprintf(texts[i].category, VK_MAX_DESCRIPTION_SIZE, "Shim");
            snprintf(texts[i].description, VK_MAX_DESCRIPTION_SIZE, "%s",
                     counters[counter].description);
        }
    }
    return *count < total ? VK_INCOMPLETE : VK_SUCCESS;
}

static void VKAPI_CALL shim_GetPhysicalDeviceQueueFamilyPerformanceQueryPasses(
    VkPhysicalDevice physical, const VkQueryPoolPerformanceCreateInfoKHR *info, uint32_t *passes)
{
    *passes = count_passes(&instance_of(physical)->settings, info->counterIndexCount);
}

static VkResult VKAPI_CALL shim_AcquireProfilingLock(VkDevice handle,
                                                     const VkAcquireProfilingLockInfoKHR *info)
{
    struct device *device = device_of(handle);
    device->totals.lock_requests++;
    if (settings_have(&device->settings, "lock-refused")) {
        if (info->timeout)
            violation("counter-lock", "the program would wait for the profiling lock");
        return VK_TIMEOUT;
    }
    device->holds_profiling_lock = true;
    return VK_SUCCESS;
}

static void VKAPI_CALL shim_ReleaseProfilingLock(VkDevice handle)
{
    struct device *device = device_of(handle);
    if (!device->holds_profiling_lock)
        violation("counter-lock", "the profiling lock is released but not held");
    device->holds_profiling_lock = false;
}

const struct hook performance_hooks[] = {
    HOOK(EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCounters, "counters"),
    HOOK(GetPhysicalDeviceQueueFamilyPerformanceQueryPasses, "counters"),
    HOOK(AcquireProfilingLock, "counters"),
    HOOK(ReleaseProfilingLock, "counters"),
    {0},
};
