/* The model of query slots: how each execution changes their state, and the rules to check. */
#include "shim.h"

#include <string.h>

struct query_pool *query_pool_of(VkQueryPool handle)
{
    struct query_pool *pool = object_find(VK_OBJECT_TYPE_QUERY_POOL, (uint64_t)handle);
    return pool && pool->slot_count ? pool : NULL;
}

static bool range_fits(const struct query_pool *pool, uint32_t first, uint32_t count)
{
    if ((uint64_t)first + count <= pool->slot_count)
        return true;
    violation("range", "%u slots from %u in a pool of %u", count, first, pool->slot_count);
    return false;
}

static void reset_slots(struct query_pool *pool, uint32_t first, uint32_t count)
{
    for (uint32_t i = first; i < first + count; i++)
        pool->slots[i] = (struct slot){.state = SLOT_RESET};
}

static bool slot_is_available(const struct slot *slot)
{
    return slot->state == SLOT_WRITTEN || slot->state == SLOT_EXTRA_VIEW;
}

static void begin_slot_writes(struct query_pool *pool, const struct op *op)
{
    for (uint32_t view = 0; view < op->count; view++) {
        uint32_t index = op->first + view;
        enum slot_state state = pool->slots[index].state;
        if (state == SLOT_EXTRA_VIEW || (view > 0 && state > SLOT_RESET))
            violation("multiview-overlap", "slot %u belongs to two queries", index);
        else if (state != SLOT_RESET)
            violation("not-reset", "slot %u is written without a reset", index);
        pool->slots[index] = (struct slot){.state = view > 0 ? SLOT_EXTRA_VIEW : SLOT_ACTIVE};
    }
    pool->object.device->totals.query_commands++;
}

static size_t word_size(VkQueryResultFlags flags)
{
    return flags & VK_QUERY_RESULT_64_BIT ? sizeof(uint64_t) : sizeof(uint32_t);
}

static void write_timestamp_result(const struct slot *slot, char *target, VkQueryResultFlags flags)
{
    /* On a little-endian host the first bytes of a word are its 32-bit form. */
    uint64_t available = slot_is_available(slot);
    if (available)
        memcpy(target, &slot->ticks, word_size(flags));
    if (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
        memcpy(target + word_size(flags), &available, word_size(flags));
}

static void copy_results(const struct query_pool *pool, const struct op *op)
{
    if (pool->type == VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR && pool->emulated) {
        violation("counter-results", "this device cannot copy performance queries");
        return;
    }
    size_t size = word_size(op->flags);
    if (op->flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
        size *= 2;
    for (uint32_t i = 0; i < op->count; i++) {
        const struct slot *slot = &pool->slots[op->first + i];
        if ((op->flags & VK_QUERY_RESULT_WAIT_BIT) && !slot_is_available(slot))
            violation("never-written", "a copy waits for slot %u", op->first + i);
        if (!pool->emulated)
            continue;
        char *target = buffer_address(op->buffer, op->offset + i * op->stride, size);
        if (target)
            write_timestamp_result(slot, target, op->flags);
        else
            violation("range", "slot %u is copied outside its buffer", op->first + i);
    }
}

static struct work work_combine(struct work a, int sign, struct work b)
{
    uint64_t factor = (uint64_t)sign;
    return (struct work){a.draws + factor * b.draws, a.vertices + factor * b.vertices,
                         a.groups + factor * b.groups, a.words + factor * b.words};
}

static void run_query_op(struct execution *execution, const struct command_buffer *buffer,
                         const struct op *op)
{
    struct query_pool *pool = query_pool_of(op->pool);
    if (!pool) {
        violation("in-use", "a query pool was destroyed before its commands ran");
        return;
    }
    if (op->count == 0 || !range_fits(pool, op->first, op->count))
        return;
    struct slot *slot = &pool->slots[op->first];
    switch (op->type) {
    case OP_RESET:
        reset_slots(pool, op->first, op->count);
        break;
    case OP_TIMESTAMP:
        begin_slot_writes(pool, op);
        slot->ticks = clock_timestamp(execution->device, buffer->pool->family);
        slot->written_ns = pool->emulated ? clock_host_ns(execution->device) : 0;
        slot->state = SLOT_WRITTEN;
        break;
    case OP_BEGIN:
        begin_slot_writes(pool, op);
        slot->work = execution->work;
        if (pool->type == VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR)
            *(buffer->is_secondary ? &execution->secondary_counts : &execution->primary_counts) =
                true;
        break;
    case OP_END:
        slot->work = work_combine(execution->work, -1, slot->work);
        slot->state = SLOT_WRITTEN;
        break;
    default:
        copy_results(pool, op);
        execution->copy_needs_barrier = true;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the program nests its secondaries */
void execution_run(struct execution *execution, VkCommandBuffer handle)
{
    pthread_mutex_lock(&shim_lock);
    const struct command_buffer *buffer = command_buffer_of(handle);
    if (!buffer || !buffer->executable)
        violation("in-use", "a command buffer is executed but is freed or not fully recorded");
    for (size_t i = 0; buffer && i < buffer->op_count; i++) {
        const struct op *op = &buffer->ops[i];
        if (op->type == OP_SECONDARY) {
            execution_run(execution, op->secondary);
        } else if (op->type == OP_WORK) {
            execution->work = work_combine(execution->work, 1, op->work);
            clock_add_work(execution->device, &op->work);
        } else if (op->type == OP_HOST_BARRIER) {
            execution->copy_needs_barrier = false;
        } else {
            run_query_op(execution, buffer, op);
        }
    }
    pthread_mutex_unlock(&shim_lock);
}

void execution_end(const struct execution *execution)
{
    if (execution->device->settings.driver_id == VK_DRIVER_ID_MESA_RADV &&
        execution->secondary_counts && !execution->primary_counts)
        violation("counter-unarmed", "only secondaries of a batch have performance queries");
}

static VkResult VKAPI_CALL shim_CreateQueryPool(VkDevice handle, const VkQueryPoolCreateInfo *info,
                                                const VkAllocationCallbacks *allocator,
                                                VkQueryPool *out)
{
    struct device *device = device_of(handle);
    if (should_inject_fault(device, "vkCreateQueryPool"))
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    bool performance = info->queryType == VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR;
    bool emulated =
        device->settings.simulated && (performance || info->queryType == VK_QUERY_TYPE_TIMESTAMP);
    VkQueryPoolCreateInfo stand_in = {
        .sType = info->sType, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 1};
    VkResult result =
        device->next.CreateQueryPool(handle, emulated ? &stand_in : info, allocator, out);
    if (result != VK_SUCCESS)
        return result;

    uint32_t slots = emulated || info->queryType <= VK_QUERY_TYPE_TIMESTAMP ? info->queryCount : 0;
    struct query_pool *pool = object_create(device, VK_OBJECT_TYPE_QUERY_POOL, (uint64_t)*out,
                                            sizeof *pool + slots * sizeof(struct slot));
    if (info->queryType == VK_QUERY_TYPE_PIPELINE_STATISTICS)
        __atomic_fetch_or(&device->totals.statistics, info->pipelineStatistics, __ATOMIC_RELAXED);
    pool->type = info->queryType;
    pool->emulated = emulated;
    pool->slot_count = slots;
    if (pool->type == VK_QUERY_TYPE_PIPELINE_STATISTICS)
        pool->statistics = info->pipelineStatistics;
    if (emulated && performance)
        performance_init_pool(pool, info);
    if (info->flags & 1) /* VK_QUERY_POOL_CREATE_RESET_BIT_KHR */
        reset_slots(pool, 0, slots);
    return VK_SUCCESS;
}

static void VKAPI_CALL shim_DestroyQueryPool(VkDevice handle, VkQueryPool pool,
                                             const VkAllocationCallbacks *allocator)
{
    object_destroy(object_find(VK_OBJECT_TYPE_QUERY_POOL, (uint64_t)pool));
    device_of(handle)->next.DestroyQueryPool(handle, pool, allocator);
}

static void VKAPI_CALL shim_ResetQueryPool(VkDevice handle, VkQueryPool pool_handle, uint32_t first,
                                           uint32_t count)
{
    const struct device *device = device_of(handle);
    struct query_pool *pool = query_pool_of(pool_handle);
    if (!device->has_host_reset)
        violation("not-offered", "vkResetQueryPool without hostQueryReset");
    pthread_mutex_lock(&shim_lock);
    if (pool && range_fits(pool, first, count))
        reset_slots(pool, first, count);
    pthread_mutex_unlock(&shim_lock);
    if (!pool || !pool->emulated)
        device->next.ResetQueryPool(handle, pool_handle, first, count);
}

/* Needs shim_lock. */
static VkResult await_slots(const struct query_pool *pool, uint32_t first, uint32_t count,
                            VkQueryResultFlags flags)
{
    struct device *device = pool->object.device;
    for (uint32_t i = first; i < first + count; i++) {
        /* The simulated GPU writes its slots at once, and then sleeps for the time of its work. */
        if (!(flags & VK_QUERY_RESULT_WAIT_BIT) && pool->slots[i].written_ns > host_now_ns())
            return VK_NOT_READY;
        while (!slot_is_available(&pool->slots[i]) && !device->lost) {
            if (!(flags & VK_QUERY_RESULT_WAIT_BIT))
                return VK_NOT_READY;
            pthread_cond_wait(&device->changed, &shim_lock);
        }
    }
    return device->lost ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
}

static VkResult VKAPI_CALL shim_GetQueryPoolResults(VkDevice handle, VkQueryPool pool_handle,
                                                    uint32_t first, uint32_t count, size_t size,
                                                    void *data, VkDeviceSize stride,
                                                    VkQueryResultFlags flags)
{
    struct device *device = device_of(handle);
    const struct query_pool *pool = query_pool_of(pool_handle);
    if (should_inject_fault(device, "vkGetQueryPoolResults") ||
        (pool && !range_fits(pool, first, count)))
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    pthread_mutex_lock(&shim_lock);
    device->totals.host_reads++;
    VkResult result = pool ? await_slots(pool, first, count, flags) : VK_SUCCESS;
    for (uint32_t i = 0; pool && pool->emulated && i < count; i++) {
        const struct slot *slot = &pool->slots[first + i];
        char *target = (char *)data + i * stride;
        if (pool->type == VK_QUERY_TYPE_TIMESTAMP)
            write_timestamp_result(slot, target, flags);
        else if (flags & ~(VkFlags)VK_QUERY_RESULT_WAIT_BIT)
            violation("counter-results", "a performance query is read with flags %#x", flags);
        else if (slot_is_available(slot))
            performance_write(pool, slot, target);
    }
    pthread_mutex_unlock(&shim_lock);
    if (result < 0 || (pool && pool->emulated))
        return result;

    /* Lavapipe waits for its queue in this call, so no other thread may use the queue meanwhile. */
    gpu_pause(device);
    result = device->next.GetQueryPoolResults(handle, pool_handle, first, count, size, data, stride,
                                              flags);
    gpu_resume(device);
    return result;
}

const struct hook query_hooks[] = {
    HOOK(CreateQueryPool, NULL),
    HOOK(DestroyQueryPool, NULL),
    HOOK(ResetQueryPool, NULL),
    HOOK(GetQueryPoolResults, HOOK_SIMULATED),
    {0},
};
