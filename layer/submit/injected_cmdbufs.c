#include "layer/submit/injected_cmdbufs.h"

#include "common/os/os.h"
#include "layer/device/device.h"
#include "layer/record/host_read.h"
#include "layer/record/shader_reads.h"
#include "layer/submit/shared_shaders.h"

/*
 * Whether the slots of the command buffer at `position` are already used since `group_start`. Call
 * it for each position in turn. A recording with slots is never submitted on two queues at once.
 */
static bool repeats_in_group(const struct submitted_cmdbuf *cmdbufs, size_t group_start,
                             size_t position)
{
    struct recording *recording = cmdbufs[position].recording;
    if (!recording->simultaneous || !recording->result_count)
        return false;
    size_t last = recording->last_position; /* which may be from an earlier call */
    recording->last_position = position;
    return last >= group_start && last < position && cmdbufs[last].recording == recording;
}

void injected_cmdbufs_plan(struct submitted_cmdbuf *cmdbufs, size_t count)
{
    size_t group_start = 0;
    bool suspended = false, resets_deferred = false;
    for (struct submitted_cmdbuf *submitted = cmdbufs; submitted < cmdbufs + count; submitted++) {
        const struct recording *recording = submitted->recording;
        /* A suspended render pass is resumed within its batch
         * (VUID-VkSubmitInfo-pCommandBuffers-06014), and nothing may be injected before that
         * (VUID-VkSubmitInfo-pCommandBuffers-06015). A simultaneous-use recording that starts by
         * resuming has no slots, so a group never has to start there. */
        suspended = suspended && submitted->position > 0;
        submitted->in_suspension =
            suspended && (!recording->has_action || recording->starts_resuming);
        if (recording->has_action)
            suspended = recording->ends_suspended;
        size_t position = (size_t)(submitted - cmdbufs);
        submitted->starts_group = repeats_in_group(cmdbufs, group_start, position) ||
                                  submitted->position == 0 ||
                                  (resets_deferred && !submitted->in_suspension);
        resets_deferred =
            recording->has_deferred_resets || (resets_deferred && !submitted->starts_group);
        if (submitted->starts_group)
            group_start = position;
        if (submitted != cmdbufs)
            submitted[-1].ends_group = submitted->starts_group;
        submitted->ends_group = true;
    }
}

struct reset_context {
    struct insertions *insertions;
    const struct submitted_cmdbuf *group_start;
};

static void reset_on_host_or_inject(struct recording *recording, uint64_t offset, void *context)
{
    (void)offset;
    const struct reset_context *resets = context;
    const struct device *device = recording->family->device;
    for (const struct slot_block *block = recording->blocks; block; block = block->next) {
        if (block->reset) {
            insertions_add(resets->insertions, resets->group_start->batch,
                           resets->group_start->position, block->reset);
        } else {
            device->features.reset_queries(device->handle, block->pool, block->first, block->used);
        }
    }
}

void injected_cmdbufs_reset_only(const struct submitted_cmdbuf *cmdbufs, size_t count,
                                 struct insertions *insertions)
{
    struct reset_context resets = {insertions, cmdbufs};
    for (const struct submitted_cmdbuf *submitted = cmdbufs; submitted < cmdbufs + count;
         submitted++) {
        if (submitted->starts_group)
            resets.group_start = submitted;
        if (submitted->recording->needs_reset)
            recording_for_each(submitted->recording, 0, reset_on_host_or_inject, &resets);
    }
}

/*
 * The number of 64-bit values for the results and the sentinel. gfxreconstruct gives us a shadow
 * copy of mapped memory and refreshes each page of it once after a submit. Under it, two executions
 * in flight must therefore not share a page.
 */
static uint64_t region_size(const struct device *device, const struct execution *execution)
{
    uint64_t unit = device->is_traced ? os_page_size() / sizeof(uint64_t) : 1;
    return (execution->result_count + unit) / unit * unit;
}

/* The layer's recording takes the counted shaders of the call, and reads those that are unread. */
static bool lay_out_shaders(const struct queue *queue, struct execution *execution)
{
    for (size_t i = 0; i < execution->cmdbufs.count; i++) {
        if (!shader_reads_adopt(execution->layer_recording, execution->cmdbufs.items[i].recording))
            return false;
    }
    shared_shaders_enter(&execution->shader_user, execution->layer_recording, queue->index);
    return shader_reads_add(execution->layer_recording);
}

/* The source of a performance query in the recording itself, or NULL. */
static struct slot_source *own_hardware_source(const struct recording *recording)
{
    for (size_t i = 0; i < recording->ranges.count; i++) {
        if (recording->ranges.items[i].source->hardware.count)
            return recording->ranges.items[i].source;
    }
    return NULL;
}

static void find_hardware_source(struct recording *recording, uint64_t offset, void *context)
{
    (void)offset;
    struct slot_source **found = context;
    if (!*found)
        *found = own_hardware_source(recording);
}

/* The source for a query that arms the counters of the group, or NULL if it needs none. */
static struct slot_source *choose_arming_source(const struct submitted_cmdbuf *group_start)
{
    struct slot_source *source = NULL;
    for (const struct submitted_cmdbuf *in_group = group_start;; in_group++) {
        if (own_hardware_source(in_group->recording))
            return NULL;
        if (in_group->recording->counts_hardware)
            recording_for_each(in_group->recording, 0, find_hardware_source, &source);
        if (in_group->ends_group)
            return source;
    }
}

/*
 * Where only secondaries have performance queries, the injected command buffer before their group
 * gets an empty one. Unlike their primary, it is never inside a render pass or a suspension.
 */
static bool lay_out_arming_queries(struct execution *execution)
{
    struct slot_cursor cursor = {.is_for_arming = true};
    for (size_t i = 0; i < execution->cmdbufs.count; i++) {
        struct submitted_cmdbuf *submitted = &execution->cmdbufs.items[i];
        struct slot_source *source = submitted->starts_group && !submitted->why_lost
                                         ? choose_arming_source(submitted)
                                         : NULL;
        if (source && !recording_take_slots(execution->layer_recording, &cursor, source, 1, 1,
                                            &submitted->arming_query))
            return false;
    }
    return true;
}

/* Takes the slots for the injected timestamps, and gives every result its offset in the ring. */
static bool lay_out(struct queue *queue, struct execution *execution)
{
    struct slot_cursor cursor = {0};
    struct recording *layer_recording = execution->layer_recording;
    struct submitted_cmdbuf *cmdbufs = execution->cmdbufs.items;
    struct submitted_cmdbuf *end = cmdbufs + execution->cmdbufs.count;
    for (struct submitted_cmdbuf *submitted = cmdbufs;
         queue->family->has_timestamps && submitted < end; submitted++) {
        bool needs_time = !submitted->why_lost &&
                          (!submitted->recording->timed || submitted->recording->incomplete);
        submitted->has_begin_timestamp = needs_time && !submitted->in_suspension;
        submitted->has_end_timestamp = needs_time && submitted->ends_group;
        if ((submitted->has_begin_timestamp &&
             !recording_take_timestamp(layer_recording, &cursor, 1, &submitted->begin_timestamp)) ||
            (submitted->has_end_timestamp &&
             !recording_take_timestamp(layer_recording, &cursor, 1, &submitted->end_timestamp)))
            return false;
    }
    const struct device *device = queue->family->device;
    if (device->quirks.only_primaries_arm_counters && device->holds_profiling_lock &&
        !lay_out_arming_queries(execution))
        return false;
    if (!lay_out_shaders(queue, execution))
        return false;
    recording_finalize(layer_recording);

    bool has_host_reads = layer_recording->has_host_reads;
    execution->result_count = layer_recording->result_count;
    for (struct submitted_cmdbuf *submitted = cmdbufs; submitted < end; submitted++) {
        submitted->offset = execution->result_count;
        execution->result_count += submitted->recording->result_count;
        has_host_reads |= submitted->recording->has_host_reads;
    }
    if (has_host_reads) {
        execution->host_results =
            host_read_create(queue->family->device, execution->result_count, false);
        if (!execution->host_results)
            return false;
        host_read_add(execution->host_results, layer_recording, 0);
        for (struct submitted_cmdbuf *submitted = cmdbufs; submitted < end; submitted++)
            host_read_add(execution->host_results, submitted->recording, submitted->offset);
    }
    /* vkCmdFillBuffer repeats a 32-bit value. Zero is skipped, because fresh memory is likely to
     * hold it. */
    queue->last_sentinel = queue->last_sentinel % UINT32_MAX + 1;
    execution->sentinel = (uint64_t)queue->last_sentinel << 32 | queue->last_sentinel;
    return !queue->family->copies || execution->result_count == 0 ||
           ring_alloc(&queue->ring, region_size(queue->family->device, execution),
                      &execution->results);
}

/*
 * After a failed begin or end, drivers and validation disagree on a command buffer's state, so it
 * is freed.
 */
static void discard_latest_injected(const struct queue *queue, struct execution *execution)
{
    const struct device *device = queue->family->device;
    VkCommandBuffer *injected = &execution->injected_cmdbufs.items[--execution->injected_used];
    device->vk.FreeCommandBuffers(device->handle, queue->injected_pool, 1, injected);
    *injected = execution->injected_cmdbufs.items[--execution->injected_cmdbufs.count];
}

static VkCommandBuffer begin_injected(struct queue *queue, struct execution *execution)
{
    struct device *device = queue->family->device;
    if (execution->injected_used == execution->injected_cmdbufs.count) {
        if (!queue->injected_pool)
            queue->injected_pool = device_create_command_pool(device, queue->family->index);
        VkCommandBuffer added = array_reserve(&execution->injected_cmdbufs, 1)
                                    ? device_allocate_cmdbuf(device, queue->injected_pool,
                                                             VK_COMMAND_BUFFER_LEVEL_PRIMARY)
                                    : NULL;
        if (!added)
            return NULL;
        execution->injected_cmdbufs.items[execution->injected_cmdbufs.count++] = added;
    }
    VkCommandBuffer injected = execution->injected_cmdbufs.items[execution->injected_used++];
    VkCommandBufferBeginInfo begin = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
    };
    if (device->vk.BeginCommandBuffer(injected, &begin) == VK_SUCCESS)
        return injected;
    discard_latest_injected(queue, execution);
    return NULL;
}

static void reset_slots(struct recording *recording, VkCommandBuffer injected)
{
    if (recording->family->copies)
        recording_reset_slots(recording, injected);
    else
        recording_reset_slots_on_host(recording);
}

static void write_timestamp(const struct execution *execution, VkCommandBuffer injected,
                            const struct slot *slot)
{
    const struct device *device = execution->layer_recording->family->device;
    if (device->settings->isolate)
        device_full_barrier(device, injected);
    recording_write_timestamp(execution->layer_recording, injected, slot, 1);
}

static void record_before(struct execution *execution, VkCommandBuffer injected,
                          const struct submitted_cmdbuf *submitted, bool is_first)
{
    if (is_first) {
        reset_slots(execution->layer_recording, injected);
        /* A submit that was not measured may have left counts behind. */
        shader_reads_record_clear(execution->layer_recording, injected);
    }
    for (const struct submitted_cmdbuf *in_group = submitted; submitted->starts_group; in_group++) {
        reset_slots(in_group->recording, injected);
        if (in_group->ends_group)
            break;
    }
    const struct slot *arming = &submitted->arming_query;
    if (arming->pool) {
        const struct device_dispatch *vk = &execution->layer_recording->family->device->vk;
        vk->CmdBeginQuery(injected, arming->pool, arming->index, 0);
        vk->CmdEndQuery(injected, arming->pool, arming->index);
    }
    if (submitted->has_begin_timestamp)
        write_timestamp(execution, injected, &submitted->begin_timestamp);
}

static void record_after(struct execution *execution, VkCommandBuffer injected,
                         const struct submitted_cmdbuf *submitted, bool is_last)
{
    if (submitted->has_end_timestamp)
        write_timestamp(execution, injected, &submitted->end_timestamp);
    if (!execution->results.chunk)
        return;
    for (const struct submitted_cmdbuf *in_group = submitted;; in_group--) {
        recording_copy_results(in_group->recording, injected, &execution->results,
                               in_group->offset);
        if (in_group->starts_group)
            break;
    }
    if (!is_last)
        return;
    shader_reads_record(execution->layer_recording, injected, 0);
    recording_copy_results(execution->layer_recording, injected, &execution->results, 0);
    const struct device_dispatch *vk = &execution->layer_recording->family->device->vk;
    vk->CmdFillBuffer(injected, execution->results.buffer,
                      execution->results.offset + execution->result_count * sizeof(uint64_t),
                      sizeof(uint64_t), (uint32_t)execution->sentinel);
    /* A fence alone does not make the copies visible to the host. */
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_HOST_READ_BIT,
    };
    vk->CmdPipelineBarrier(injected, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0,
                           1, &barrier, 0, NULL, 0, NULL);
}

static bool prepare_fence(const struct device *device, struct execution *execution)
{
    if (execution->fence_submitted)
        return execution_reset_fence(execution);
    VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence;
    if (!execution->fence &&
        device->vk.CreateFence(device->handle, &info, NULL, &fence) == VK_SUCCESS)
        execution->fence = fence;
    return execution->fence != VK_NULL_HANDLE;
}

bool injected_cmdbufs_record(struct queue *queue, struct execution *execution,
                             struct insertions *insertions)
{
    const struct device *device = queue->family->device;
    if (!lay_out(queue, execution))
        return false;
    if (execution->result_count == 0)
        return true;
    if (!prepare_fence(device, execution))
        return false;

    /* Nothing is injected into protected batches. */
    const struct submitted_cmdbuf *first = execution->cmdbufs.items;
    const struct submitted_cmdbuf *last = first + execution->cmdbufs.count - 1;
    while (first->why_lost)
        first++;
    while (last->why_lost)
        last--;
    for (const struct submitted_cmdbuf *submitted = first; submitted <= last; submitted++) {
        for (uint32_t after = 0; after <= 1 && !submitted->why_lost; after++) {
            if (after ? !submitted->ends_group
                      : !submitted->starts_group && !submitted->has_begin_timestamp)
                continue;
            VkCommandBuffer injected = begin_injected(queue, execution);
            if (!injected)
                return false;
            if (after)
                record_after(execution, injected, submitted, submitted == last);
            else
                record_before(execution, injected, submitted, submitted == first);
            if (device->vk.EndCommandBuffer(injected) != VK_SUCCESS) {
                discard_latest_injected(queue, execution);
                return false;
            }
            insertions_add(insertions, submitted->batch, submitted->position + after, injected);
        }
    }
    return true;
}
