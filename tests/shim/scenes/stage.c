#include "tests/shim/scenes/stage.h"

#include <string.h>

#define FILL_BYTES 256

static void spare(VkDevice device, VkBool32 sparing)
{
    shim_spare_function function = (shim_spare_function)vkGetDeviceProcAddr(device, "vkSpareSHIM");
    if (function)
        function(device, sparing);
}

static void start_sparing(VkDevice device)
{
    spare(device, VK_TRUE);
}

struct stage stage_create(struct kit *kit)
{
    spare(kit->device, VK_TRUE);
    struct stage stage = {
        .kit = kit,
        .pass = kit_pass(kit, &(struct kit_pass_options){.name = "main"}),
        .compute = kit_compute_pipeline(kit, "solver"),
        .buffer = kit_buffer(kit, FILL_BYTES, 0).handle,
        .fence = kit_fence(kit),
        .commands = kit_command_buffer(kit, kit->queues[0].pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY),
    };
    stage.graphics = kit_pipeline(kit, &stage.pass, NULL);
    spare(kit->device, VK_FALSE);
    return stage;
}

struct stage stage_create_spared(const struct kit *instance_of, struct kit_options options)
{
    options.on_device = start_sparing;
    return stage_create(instance_of ? kit_create_beside(instance_of, &options)
                                    : kit_create(&options));
}

void stage_destroy(struct stage *stage)
{
    kit_destroy(stage->kit);
    stage->kit = NULL;
}

void stage_record_pass(const struct stage *stage, VkCommandBuffer commands)
{
    kit_begin_pass(commands, &stage->pass, 0);
    kit_draw(commands, stage->graphics, 30);
    kit_begin_label(stage->kit, commands, "props");
    kit_draw(commands, VK_NULL_HANDLE, 600);
    kit_end_label(stage->kit, commands);
    kit_end_pass(commands, &stage->pass);
}

void stage_record_dispatch(const struct stage *stage, VkCommandBuffer commands)
{
    kit_begin_label(stage->kit, commands, "physics");
    kit_dispatch(commands, stage->compute, 5);
    kit_end_label(stage->kit, commands);
}

void stage_record_fill(const struct stage *stage, VkCommandBuffer commands, VkBuffer buffer)
{
    kit_barrier(commands);
    kit_begin_label(stage->kit, commands, "upload");
    vkCmdFillBuffer(commands, buffer, 0, FILL_BYTES, 1);
    kit_end_label(stage->kit, commands);
}

void stage_record_frame(const struct stage *stage, VkCommandBufferUsageFlags usage)
{
    kit_begin(stage->commands, usage);
    stage_record_pass(stage, stage->commands);
    stage_record_dispatch(stage, stage->commands);
    stage_record_fill(stage, stage->commands, stage->buffer);
    kit_end(stage->commands);
}

void stage_submit(const struct stage *stage)
{
    kit_submit(stage->kit->queue, 1, &stage->commands, stage->fence);
    kit_wait(stage->kit, stage->fence);
}

void stage_submit_between(VkQueue queue, VkCommandBuffer commands, VkSemaphore timeline,
                          uint64_t wait, uint64_t signal)
{
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkTimelineSemaphoreSubmitInfo values = {
        .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
        .waitSemaphoreValueCount = 1,
        .pWaitSemaphoreValues = &wait,
        .signalSemaphoreValueCount = 1,
        .pSignalSemaphoreValues = &signal,
    };
    VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .pNext = &values,
                          .waitSemaphoreCount = 1,
                          .pWaitSemaphores = &timeline,
                          .pWaitDstStageMask = &stage,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands,
                          .signalSemaphoreCount = 1,
                          .pSignalSemaphores = &timeline};
    KIT_CHECK(vkQueueSubmit(queue, 1, &batch, VK_NULL_HANDLE));
}

void stage_run(const struct stage *stage, uint32_t frames)
{
    for (uint32_t i = 0; i < frames; i++) {
        stage_record_frame(stage, ONE_TIME);
        stage_submit(stage);
    }
}

bool has_argument(const char *word)
{
    for (int i = 0; kit_argument(i, NULL); i++) {
        if (strcmp(kit_argument(i, ""), word) == 0)
            return true;
    }
    return false;
}
