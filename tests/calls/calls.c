/* Scenes whose calls on the CPU are known, for any driver. */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "tests/apps/kit/kit.h"

#include "plain.vert.h"

#define POLLERS_MAX 100

static struct kit *kit;

static void run_frame(VkPipeline pipeline)
{
    VkCommandBuffer commands = kit_primary(kit, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    kit_dispatch(commands, pipeline, 1);
    kit_end_and_run(kit, commands);
}

static void *poll_fence(void *fence)
{
    for (uint32_t i = 0; i < kit_number(2, 0); i++)
        KIT_EXPECT(vkGetFenceStatus(kit->device, *(VkFence *)fence) == VK_NOT_READY);
    return NULL;
}

/* polling FRAMES THREADS POLLS: before each submit, new threads each poll a fence POLLS times. */
static void polling(void)
{
    kit = kit_create(NULL);
    VkPipeline pipeline = kit_compute_pipeline(kit, NULL);
    VkFence fence = kit_fence(kit);
    uint32_t thread_count = kit_number(1, 1);
    KIT_EXPECT(thread_count <= POLLERS_MAX);
    for (uint32_t frame = 0; frame < kit_number(0, 1); frame++) {
        pthread_t threads[POLLERS_MAX];
        for (uint32_t i = 0; i < thread_count; i++)
            KIT_EXPECT(pthread_create(&threads[i], NULL, poll_fence, (void *)&fence) == 0);
        for (uint32_t i = 0; i < thread_count; i++)
            KIT_EXPECT(pthread_join(threads[i], NULL) == 0);
        run_frame(pipeline);
    }
    kit_destroy(kit);
}

/* each_wait: prints its thread's id, and makes each kind of wait once between two submits. */
static void each_wait(void)
{
    kit = kit_create(&(struct kit_options){.needs = KIT_TIMELINE});
    KIT_EXPECT(pthread_setname_np(pthread_self(), "render") == 0);
    printf("%d\n", gettid());
    VkQueryPool pool = kit_query_pool(kit, VK_QUERY_TYPE_TIMESTAMP, 1, 0);
    VkFence fence = kit_fence(kit);
    VkSemaphore timeline = kit_timeline(kit);
    VkCommandBuffer commands = kit_primary(kit, 0);
    vkCmdResetQueryPool(commands, pool, 0, 1);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 0);
    kit_end_and_run(kit, commands);

    uint64_t value = 1;
    VkSemaphoreWaitInfo wait = {
        VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, NULL, 0, 1, &timeline, &value};
    KIT_EXPECT(vkWaitForFences(kit->device, 1, &fence, VK_TRUE, 20000000) == VK_TIMEOUT);
    KIT_EXPECT(vkGetFenceStatus(kit->device, fence) == VK_NOT_READY);
    KIT_EXPECT(vkWaitSemaphores(kit->device, &wait, 0) == VK_TIMEOUT);
    KIT_CHECK(vkGetSemaphoreCounterValue(kit->device, timeline, &value));
    KIT_CHECK(vkGetQueryPoolResults(kit->device, pool, 0, 1, sizeof(value), &value, sizeof(value),
                                    VK_QUERY_RESULT_64_BIT));
    KIT_CHECK(vkDeviceWaitIdle(kit->device));
    run_frame(kit_compute_pipeline(kit, NULL));
    kit_destroy(kit);
}

/*
 * feedback VERSION ASKS: on Vulkan 1.VERSION, makes three pipelines in one call with a cache, and
 * again in the next frame. If it ASKS for creation feedback itself, it prints for each call how
 * many pipelines have it, their cache hits and their nanoseconds.
 */
static void feedback(void)
{
    uint32_t version = kit_number(0, 3);
    kit = kit_create(&(struct kit_options){.api_version = VK_MAKE_API_VERSION(0, 1, version, 0)});
    struct kit_pass pass = kit_pass(kit, NULL);
    VkPipelineShaderStageCreateInfo stage =
        kit_stage(kit, VK_SHADER_STAGE_VERTEX_BIT, plain_vert, sizeof(plain_vert));
    struct kit_graphics graphics;
    kit_graphics_init(&graphics, kit, &pass, &stage, 1);
    graphics.rasterization.rasterizerDiscardEnable = VK_TRUE;
    VkPipelineCacheCreateInfo cache_info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    VkPipelineCache cache;
    KIT_CHECK(vkCreatePipelineCache(kit->device, &cache_info, NULL, &cache));

    for (int call = 0; call < 2; call++) {
        VkGraphicsPipelineCreateInfo infos[3];
        VkPipelineCreationFeedbackCreateInfo requests[3];
        VkPipelineCreationFeedback whole[3] = {0}, stages[3];
        VkPipeline pipelines[3];
        for (int i = 0; i < 3; i++) {
            requests[i] = (VkPipelineCreationFeedbackCreateInfo){
                VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO, NULL, &whole[i], 1,
                &stages[i]};
            infos[i] = graphics.info;
            infos[i].pNext = kit_number(1, 0) ? &requests[i] : NULL;
        }
        KIT_CHECK(vkCreateGraphicsPipelines(kit->device, cache, 3, infos, NULL, pipelines));
        unsigned long long valid = 0, hits = 0, ns = 0;
        for (int i = 0; i < 3; i++) {
            kit_own(kit, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipelines[i]);
            valid += (whole[i].flags & VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT) != 0;
            hits += (whole[i].flags &
                     VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT) != 0;
            ns += whole[i].duration;
        }
        printf("%llu %llu %llu\n", valid, hits, ns);
        run_frame(kit_compute_pipeline(kit, NULL));
    }
    vkDestroyPipelineCache(kit->device, cache, NULL);
    kit_destroy(kit);
}

/*
 * late_semaphore STAGES: a render pass waits for a semaphore at these pipeline stages, as it would
 * for a swapchain image. The host signals it 50 ms after the submit.
 */
static void late_semaphore(void)
{
    kit = kit_create(&(struct kit_options){.needs = KIT_TIMELINE});
    struct kit_pass pass = kit_pass(kit, NULL);
    VkPipeline pipeline = kit_pipeline(kit, &pass, &(struct kit_pipeline_options){.cover = true});
    VkSemaphore timeline = kit_timeline(kit);
    VkPipelineStageFlags stages = kit_number(0, 0);
    for (uint64_t value = 1; value <= 4; value++) {
        /* The layer times these two kinds of command buffer in different ways. */
        VkCommandBuffer commands =
            kit_primary(kit, value % 2 ? VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT
                                       : VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
        kit_begin_pass(commands, &pass, 0);
        kit_draw(commands, pipeline, 3);
        kit_end_pass(commands, &pass);
        kit_end(commands);
        VkTimelineSemaphoreSubmitInfo values = {
            .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
            .waitSemaphoreValueCount = 1,
            .pWaitSemaphoreValues = &value,
        };
        VkSubmitInfo batch = {
            VK_STRUCTURE_TYPE_SUBMIT_INFO, &values, 1, &timeline, &stages, 1, &commands, 0, NULL};
        KIT_CHECK(vkQueueSubmit(kit->queue, 1, &batch, VK_NULL_HANDLE));
        nanosleep(&(struct timespec){0, 50000000}, NULL);
        VkSemaphoreSignalInfo signal = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, timeline,
                                        value};
        KIT_CHECK(vkSignalSemaphore(kit->device, &signal));
        KIT_CHECK(vkQueueWaitIdle(kit->queue));
    }
    kit_destroy(kit);
}

int main(int argc, char **argv)
{
    static const struct kit_scene scenes[] = {
        {"polling", polling},
        {"each_wait", each_wait},
        {"feedback", feedback},
        {"late_semaphore", late_semaphore},
        {0},
    };
    return kit_main(argc, argv, (const struct kit_scene *const[]){scenes, NULL});
}
