#include "tests/apps/kit/kit.h"

VkCommandBuffer kit_command_buffer(const struct kit *kit, VkCommandPool pool,
                                   VkCommandBufferLevel level)
{
    VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = pool,
        .level = level,
        .commandBufferCount = 1,
    };
    VkCommandBuffer commands;
    KIT_CHECK(vkAllocateCommandBuffers(kit->device, &info, &commands));
    return commands;
}

void kit_begin(VkCommandBuffer commands, VkCommandBufferUsageFlags usage)
{
    VkCommandBufferBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = usage,
    };
    KIT_CHECK(vkBeginCommandBuffer(commands, &info));
}

void kit_begin_secondary(VkCommandBuffer commands, VkCommandBufferUsageFlags usage,
                         const struct kit_pass *pass, uint32_t subpass)
{
    VkCommandBufferInheritanceRenderingInfo rendering = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
        .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &(VkFormat){KIT_FORMAT},
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
    };
    VkCommandBufferInheritanceInfo inheritance = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
    };
    if (pass) {
        usage |= VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
        rendering.flags = pass->inherited_how;
        rendering.viewMask = pass->view_mask;
        rendering.depthAttachmentFormat =
            pass->options.depth ? KIT_DEPTH_FORMAT : VK_FORMAT_UNDEFINED;
        inheritance.pNext = pass->options.dynamic ? &rendering : NULL;
        inheritance.renderPass = pass->render_pass;
        inheritance.subpass = subpass;
    }
    VkCommandBufferBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = usage,
        .pInheritanceInfo = &inheritance,
    };
    KIT_CHECK(vkBeginCommandBuffer(commands, &info));
}

void kit_end(VkCommandBuffer commands)
{
    KIT_CHECK(vkEndCommandBuffer(commands));
}

VkCommandBuffer kit_primary(const struct kit *kit, VkCommandBufferUsageFlags usage)
{
    VkCommandBuffer commands =
        kit_command_buffer(kit, kit->queues[0].pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    kit_begin(commands, usage);
    return commands;
}

VkCommandBuffer kit_secondary(const struct kit *kit, VkCommandBufferUsageFlags usage,
                              const struct kit_pass *pass, uint32_t subpass)
{
    VkCommandBuffer commands =
        kit_command_buffer(kit, kit->queues[0].pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    kit_begin_secondary(commands, usage, pass, subpass);
    return commands;
}

void kit_draw(VkCommandBuffer commands, VkPipeline pipeline, uint32_t vertices)
{
    if (pipeline)
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdDraw(commands, vertices, 1, 0, 0);
}

void kit_dispatch(VkCommandBuffer commands, VkPipeline pipeline, uint32_t groups)
{
    if (pipeline)
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdDispatch(commands, groups, 1, 1);
}

void kit_barrier(VkCommandBuffer commands)
{
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
    };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
}

static VkDebugUtilsLabelEXT make_label(const char *name)
{
    return (VkDebugUtilsLabelEXT){.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                  .pLabelName = name};
}

void kit_begin_label(const struct kit *kit, VkCommandBuffer commands, const char *name)
{
    VkDebugUtilsLabelEXT label = make_label(name);
    KIT_PROC(kit, vkCmdBeginDebugUtilsLabelEXT)(commands, &label);
}

void kit_end_label(const struct kit *kit, VkCommandBuffer commands)
{
    KIT_PROC(kit, vkCmdEndDebugUtilsLabelEXT)(commands);
}

void kit_insert_label(const struct kit *kit, VkCommandBuffer commands, const char *name)
{
    VkDebugUtilsLabelEXT label = make_label(name);
    KIT_PROC(kit, vkCmdInsertDebugUtilsLabelEXT)(commands, &label);
}

void kit_begin_queue_label(const struct kit *kit, VkQueue queue, const char *name)
{
    VkDebugUtilsLabelEXT label = make_label(name);
    KIT_PROC(kit, vkQueueBeginDebugUtilsLabelEXT)(queue, &label);
}

void kit_end_queue_label(const struct kit *kit, VkQueue queue)
{
    KIT_PROC(kit, vkQueueEndDebugUtilsLabelEXT)(queue);
}

void kit_submit(VkQueue queue, uint32_t count, const VkCommandBuffer *commands, VkFence fence)
{
    VkSubmitInfo batch = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = count,
        .pCommandBuffers = commands,
    };
    KIT_CHECK(vkQueueSubmit(queue, 1, &batch, fence));
}

void kit_wait(const struct kit *kit, VkFence fence)
{
    KIT_CHECK(vkWaitForFences(kit->device, 1, &fence, VK_TRUE, UINT64_MAX));
    KIT_CHECK(vkResetFences(kit->device, 1, &fence));
}

void kit_run(const struct kit *kit, VkCommandBuffer commands)
{
    kit_submit(kit->queue, 1, &commands, VK_NULL_HANDLE);
    KIT_CHECK(vkQueueWaitIdle(kit->queue));
}

void kit_end_and_run(const struct kit *kit, VkCommandBuffer commands)
{
    kit_end(commands);
    kit_run(kit, commands);
}
