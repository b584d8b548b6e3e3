/* Stores recorded commands as ops for the model, and checks the rules that apply at record time. */
#include "shim.h"

#define QUEUE_SHADERS (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)
/* Video decode, video encode and optical flow. */
#define QUEUE_FIXED_FUNCTION (QUEUE_VIDEO_DECODE | 0x40U | 0x100U)
#define STATISTIC_COMPUTE VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT
#define STATISTIC_FRAGMENT VK_QUERY_PIPELINE_STATISTIC_FRAGMENT_SHADER_INVOCATIONS_BIT
#define STATISTICS_OF_VERTICES ((STATISTIC_COMPUTE - 1U) & ~(VkFlags)STATISTIC_FRAGMENT)
#define NEXT(buffer) ((buffer)->object.device->next)

static const VkQueueFamilyProperties *family_of(const struct command_buffer *buffer)
{
    return &buffer->object.device->families[buffer->pool->family];
}

static void check_query_command(const struct command_buffer *buffer, const char *command,
                                VkQueueFlags needs_one_of)
{
    if (!(family_of(buffer)->queueFlags & needs_one_of))
        violation("family", "%s on family %u", command, buffer->pool->family);
    if (buffer->pool->is_protected)
        violation("protected", "%s in a protected command buffer", command);
    if (buffer->object.device->is_group)
        violation("device-group", "%s would run on several GPUs", command);
    if (buffer->secondaries_only)
        violation("secondaries-only", "%s in a subpass that allows only secondaries", command);
}

/* Adds the op, and returns whether the command must also be passed to the driver. */
static bool add_query_op(struct command_buffer *buffer, struct op op)
{
    const struct query_pool *pool = query_pool_of(op.pool);
    if (pool)
        command_buffer_add(buffer, op);
    return !pool || !pool->emulated;
}

static bool add_write(struct command_buffer *buffer, enum op_type type, VkQueryPool pool,
                      uint32_t slot)
{
    return add_query_op(
        buffer, (struct op){.type = type, .pool = pool, .first = slot, .count = buffer->views});
}

static void VKAPI_CALL shim_CmdResetQueryPool(VkCommandBuffer handle, VkQueryPool pool,
                                              uint32_t first, uint32_t count)
{
    struct command_buffer *buffer = command_buffer_of(handle);
    check_query_command(buffer, "vkCmdResetQueryPool", QUEUE_SHADERS | QUEUE_FIXED_FUNCTION);
    struct op op = {.type = OP_RESET, .pool = pool, .first = first, .count = count};
    if (add_query_op(buffer, op))
        NEXT(buffer).CmdResetQueryPool(handle, pool, first, count);
}

static bool note_timestamp(struct command_buffer *buffer, VkQueryPool pool, uint32_t slot)
{
    check_query_command(buffer, "vkCmdWriteTimestamp",
                        family_of(buffer)->timestampValidBits ? ~0U : 0);
    __atomic_fetch_add(&buffer->object.device->totals.timestamps_in_passes, buffer->in_pass,
                       __ATOMIC_RELAXED);
    return add_write(buffer, OP_TIMESTAMP, pool, slot);
}

static void VKAPI_CALL shim_CmdWriteTimestamp(VkCommandBuffer handle, VkPipelineStageFlagBits stage,
                                              VkQueryPool pool, uint32_t slot)
{
    struct command_buffer *buffer = command_buffer_of(handle);
    if (note_timestamp(buffer, pool, slot))
        NEXT(buffer).CmdWriteTimestamp(handle, stage, pool, slot);
}

static void VKAPI_CALL shim_CmdWriteTimestamp2(VkCommandBuffer handle, VkPipelineStageFlags2 stage,
                                               VkQueryPool pool, uint32_t slot)
{
    struct command_buffer *buffer = command_buffer_of(handle);
    if (note_timestamp(buffer, pool, slot))
        NEXT(buffer).CmdWriteTimestamp2(handle, stage, pool, slot);
}

static bool note_begin(struct command_buffer *buffer, VkQueryPool handle, uint32_t slot)
{
    const struct query_pool *pool = query_pool_of(handle);
    if (!pool)
        return true;
    bool counts_graphics = pool->type == VK_QUERY_TYPE_OCCLUSION ||
                           (pool->statistics & ~(VkFlags)STATISTIC_COMPUTE) != 0;
    check_query_command(buffer, "vkCmdBeginQuery",
                        counts_graphics ? VK_QUEUE_GRAPHICS_BIT : QUEUE_SHADERS);
    if (pool->type == VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR)
        performance_check_begin(buffer, handle);
    buffer->active_statistics |= pool->statistics;
    return add_write(buffer, OP_BEGIN, handle, slot);
}

static bool note_end(struct command_buffer *buffer, VkQueryPool handle, uint32_t slot)
{
    const struct query_pool *pool = query_pool_of(handle);
    if (pool && pool->statistics)
        buffer->active_statistics = 0;
    return add_write(buffer, OP_END, handle, slot);
}

static void VKAPI_CALL shim_CmdBeginQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t slot,
                                          VkQueryControlFlags flags)
{
    struct command_buffer *buffer = command_buffer_of(handle);
    if (note_begin(buffer, pool, slot))
        NEXT(buffer).CmdBeginQuery(handle, pool, slot, flags);
}

static void VKAPI_CALL shim_CmdBeginQueryIndexed(VkCommandBuffer handle, VkQueryPool pool,
                                                 uint32_t slot, VkQueryControlFlags flags,
                                                 uint32_t stream)
{
    struct command_buffer *buffer = command_buffer_of(handle);
    if (note_begin(buffer, pool, slot))
        NEXT(buffer).CmdBeginQueryIndexedEXT(handle, pool, slot, flags, stream);
}

static void VKAPI_CALL shim_CmdEndQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t slot)
{
    struct command_buffer *buffer = command_buffer_of(handle);
    if (note_end(buffer, pool, slot))
        NEXT(buffer).CmdEndQuery(handle, pool, slot);
}

static void VKAPI_CALL shim_CmdEndQueryIndexed(VkCommandBuffer handle, VkQueryPool pool,
                                               uint32_t slot, uint32_t stream)
{
    struct command_buffer *buffer = command_buffer_of(handle);
    if (note_end(buffer, pool, slot))
        NEXT(buffer).CmdEndQueryIndexedEXT(handle, pool, slot, stream);
}

static void VKAPI_CALL shim_CmdCopyQueryPoolResults(VkCommandBuffer handle, VkQueryPool pool,
                                                    uint32_t first, uint32_t count, VkBuffer target,
                                                    VkDeviceSize offset, VkDeviceSize stride,
                                                    VkQueryResultFlags flags)
{
    struct command_buffer *buffer = command_buffer_of(handle);
    check_query_command(buffer, "vkCmdCopyQueryPoolResults", QUEUE_SHADERS);
    struct op op = {.type = OP_COPY,
                    .pool = pool,
                    .first = first,
                    .count = count,
                    .buffer = target,
                    .offset = offset,
                    .stride = stride,
                    .flags = flags};
    if (add_query_op(buffer, op))
        NEXT(buffer).CmdCopyQueryPoolResults(handle, pool, first, count, target, offset, stride,
                                             flags);
}

static struct command_buffer *enter_subpass(VkCommandBuffer handle, VkRenderPass new_render_pass,
                                            VkSubpassContents contents)
{
    struct command_buffer *buffer = command_buffer_of(handle);
    buffer->subpass = new_render_pass ? 0 : buffer->subpass + 1;
    if (new_render_pass)
        buffer->render_pass = new_render_pass;
    buffer->in_pass = true;
    buffer->secondaries_only = contents == VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS;
    buffer->views = render_pass_views(buffer->render_pass, buffer->subpass);
    return buffer;
}

static struct command_buffer *leave_pass(VkCommandBuffer handle)
{
    struct command_buffer *buffer = command_buffer_of(handle);
    buffer->in_pass = false;
    buffer->secondaries_only = false;
    buffer->views = 1;
    return buffer;
}

static void VKAPI_CALL shim_CmdBeginRenderPass(VkCommandBuffer handle,
                                               const VkRenderPassBeginInfo *info,
                                               VkSubpassContents contents)
{
    NEXT(enter_subpass(handle, info->renderPass, contents))
        .CmdBeginRenderPass(handle, info, contents);
}

static void VKAPI_CALL shim_CmdBeginRenderPass2(VkCommandBuffer handle,
                                                const VkRenderPassBeginInfo *info,
                                                const VkSubpassBeginInfo *begin)
{
    NEXT(enter_subpass(handle, info->renderPass, begin->contents))
        .CmdBeginRenderPass2(handle, info, begin);
}

static void VKAPI_CALL shim_CmdNextSubpass(VkCommandBuffer handle, VkSubpassContents contents)
{
    NEXT(enter_subpass(handle, VK_NULL_HANDLE, contents)).CmdNextSubpass(handle, contents);
}

static void VKAPI_CALL shim_CmdNextSubpass2(VkCommandBuffer handle, const VkSubpassBeginInfo *begin,
                                            const VkSubpassEndInfo *end)
{
    NEXT(enter_subpass(handle, VK_NULL_HANDLE, begin->contents))
        .CmdNextSubpass2(handle, begin, end);
}

static void VKAPI_CALL shim_CmdEndRenderPass(VkCommandBuffer handle)
{
    NEXT(leave_pass(handle)).CmdEndRenderPass(handle);
}

static void VKAPI_CALL shim_CmdEndRenderPass2(VkCommandBuffer handle, const VkSubpassEndInfo *end)
{
    NEXT(leave_pass(handle)).CmdEndRenderPass2(handle, end);
}

static void VKAPI_CALL shim_CmdBeginRendering(VkCommandBuffer handle, const VkRenderingInfo *info)
{
    const VkFlags secondaries = VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT;
    const VkFlags also_inline = 0x10; /* VK_RENDERING_CONTENTS_INLINE_BIT_KHR */
    struct command_buffer *buffer = command_buffer_of(handle);
    buffer->in_pass = true;
    buffer->secondaries_only = (info->flags & (secondaries | also_inline)) == secondaries;
    buffer->views = views_in_mask(info->viewMask);
    NEXT(buffer).CmdBeginRendering(handle, info);
}

static void VKAPI_CALL shim_CmdEndRendering(VkCommandBuffer handle)
{
    NEXT(leave_pass(handle)).CmdEndRendering(handle);
}

/* Newer than the oldest headers, so its struct has no name here. */
static void VKAPI_CALL shim_CmdEndRendering2(VkCommandBuffer handle, const void *info)
{
    typedef void(VKAPI_PTR * end_function)(VkCommandBuffer, const void *);
    const struct device *device = leave_pass(handle)->object.device;
    PFN_vkVoidFunction end = device->next_lookup(device->handle, "vkCmdEndRendering2KHR");
    if (!end)
        end = device->next_lookup(device->handle, "vkCmdEndRendering2EXT");
    ((end_function)end)(handle, info);
}

static void VKAPI_CALL shim_CmdExecuteCommands(VkCommandBuffer handle, uint32_t count,
                                               const VkCommandBuffer *secondaries)
{
    struct command_buffer *buffer = command_buffer_of(handle);
    for (uint32_t i = 0; i < count; i++) {
        VkQueryPool used = command_buffer_of(secondaries[i])->performance_pool;
        if (used)
            performance_use_pool(buffer, used);
        command_buffer_add(buffer, (struct op){.type = OP_SECONDARY, .secondary = secondaries[i]});
    }
    NEXT(buffer).CmdExecuteCommands(handle, count, secondaries);
}

static struct command_buffer *add_work(VkCommandBuffer handle, struct work work)
{
    struct command_buffer *buffer = command_buffer_of(handle);
    command_buffer_add(buffer, (struct op){.type = OP_WORK, .work = work});
    return buffer;
}

static void VKAPI_CALL shim_CmdDraw(VkCommandBuffer handle, uint32_t vertices, uint32_t instances,
                                    uint32_t first_vertex, uint32_t first_instance)
{
    struct work work = {.draws = 1, .vertices = (uint64_t)vertices * instances};
    NEXT(add_work(handle, work)).CmdDraw(handle, vertices, instances, first_vertex, first_instance);
}

static void VKAPI_CALL shim_CmdDispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
    NEXT(add_work(handle, (struct work){.groups = (uint64_t)x * y * z}))
        .CmdDispatch(handle, x, y, z);
}

static void VKAPI_CALL shim_CmdFillBuffer(VkCommandBuffer handle, VkBuffer target,
                                          VkDeviceSize offset, VkDeviceSize size, uint32_t word)
{
    struct work work = {.words = size == VK_WHOLE_SIZE ? 0 : size / sizeof word};
    NEXT(add_work(handle, work)).CmdFillBuffer(handle, target, offset, size, word);
}

/* A whole MiB takes as long as a filled word, so the profiler's own small copies take no time. */
static void VKAPI_CALL shim_CmdCopyBuffer(VkCommandBuffer handle, VkBuffer from, VkBuffer to,
                                          uint32_t count, const VkBufferCopy *regions)
{
    struct work work = {0};
    for (uint32_t i = 0; i < count; i++)
        work.words += regions[i].size >> 20;
    NEXT(add_work(handle, work)).CmdCopyBuffer(handle, from, to, count, regions);
}

static void VKAPI_CALL shim_CmdPipelineBarrier(VkCommandBuffer handle, VkPipelineStageFlags from,
                                               VkPipelineStageFlags to, VkDependencyFlags flags,
                                               uint32_t memory_count, const VkMemoryBarrier *memory,
                                               uint32_t buffer_count,
                                               const VkBufferMemoryBarrier *buffers,
                                               uint32_t image_count,
                                               const VkImageMemoryBarrier *images)
{
    struct command_buffer *buffer = command_buffer_of(handle);
    if (to & VK_PIPELINE_STAGE_HOST_BIT)
        command_buffer_add(buffer, (struct op){.type = OP_HOST_BARRIER});
    NEXT(buffer).CmdPipelineBarrier(handle, from, to, flags, memory_count, memory, buffer_count,
                                    buffers, image_count, images);
}

static void VKAPI_CALL shim_CmdDrawNovelSHIM(VkCommandBuffer handle, uint32_t a, uint32_t b,
                                             uint32_t c, uint32_t d, uint32_t e, uint64_t f,
                                             uint32_t g, float h, double i)
{
    if (command_buffer_of(handle)->active_statistics & STATISTICS_OF_VERTICES)
        violation("novel-draw", "vertex statistics are active");
    shim_CmdDraw(handle, a + b + c + d + e + (uint32_t)f + g + (uint32_t)h + (uint32_t)i, 1, 0, 0);
}

static void VKAPI_CALL shim_CmdSetNovelStateSHIM(VkCommandBuffer handle)
{
    (void)handle;
}

static uint32_t VKAPI_CALL shim_CountQueriesSHIM(VkCommandBuffer handle)
{
    const struct command_buffer *buffer = command_buffer_of(handle);
    uint32_t count = 0;
    for (size_t i = 0; i < buffer->op_count; i++)
        count += buffer->ops[i].type == OP_TIMESTAMP || buffer->ops[i].type == OP_BEGIN;
    return count;
}

const struct hook command_hooks[] = {
    HOOK(CmdResetQueryPool, NULL),
    HOOK(CmdWriteTimestamp, NULL),
    HOOK(CmdWriteTimestamp2, NULL),
    HOOK(CmdBeginQuery, NULL),
    HOOK(CmdBeginQueryIndexed, NULL),
    HOOK(CmdEndQuery, NULL),
    HOOK(CmdEndQueryIndexed, NULL),
    HOOK(CmdCopyQueryPoolResults, NULL),
    HOOK(CmdBeginRenderPass, NULL),
    HOOK(CmdBeginRenderPass2, NULL),
    HOOK(CmdNextSubpass, NULL),
    HOOK(CmdNextSubpass2, NULL),
    HOOK(CmdEndRenderPass, NULL),
    HOOK(CmdEndRenderPass2, NULL),
    HOOK(CmdBeginRendering, NULL),
    HOOK(CmdEndRendering, NULL),
    HOOK(CmdEndRendering2, NULL),
    HOOK(CmdExecuteCommands, NULL),
    HOOK(CountQueriesSHIM, NULL),
    HOOK(CmdDraw, HOOK_SIMULATED),
    HOOK(CmdDispatch, HOOK_SIMULATED),
    HOOK(CmdFillBuffer, HOOK_SIMULATED),
    HOOK(CmdCopyBuffer, "virtual-clock"),
    HOOK(CmdPipelineBarrier, HOOK_SIMULATED),
    HOOK(CmdDrawNovelSHIM, "novel-commands"),
    HOOK(CmdSetNovelStateSHIM, "novel-commands"),
    {0},
};
