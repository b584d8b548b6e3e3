/* Scenes for the kinds of device that the shim simulates. */
#include "tests/shim/scenes/fixture.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

/*
 * frames COUNT [resubmit] [count-queries] [reshaped] [pause] [own-counters]
 * "reshaped" leaves the dispatch out of odd frames; "pause" idles for 300 ms after each frame.
 */
static void frames(void)
{
    VkPhysicalDevicePerformanceQueryFeaturesKHR counters = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR,
        .performanceCounterQueryPools = VK_TRUE,
    };
    const char *const extensions[] = {VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME, NULL};
    struct kit_options options = {0};
    if (has_argument("own-counters"))
        options = (struct kit_options){.extensions = extensions, .device_next = &counters};
    struct fixture fixture = fixture_create_exempt(NULL, options);

    for (uint32_t frame = 0; frame < kit_number(0, 1); frame++) {
        if (has_argument("reshaped") && frame % 2) {
            kit_begin(fixture.commands, ONE_TIME);
            fixture_record_pass(&fixture, fixture.commands);
            kit_end(fixture.commands);
        } else if (frame == 0 || !has_argument("resubmit")) {
            fixture_record_frame(&fixture, has_argument("resubmit") ? 0 : ONE_TIME);
        }
        if (has_argument("count-queries")) {
            PFN_vkVoidFunction count = kit_proc(fixture.kit, "vkCountQueriesSHIM");
            printf("%u\n", ((shim_count_queries_function)count)(fixture.commands));
        }
        fixture_submit(&fixture);
        if (has_argument("pause"))
            usleep(300000);
    }
    fixture_destroy(&fixture);
}

/* As much of the frame as the queue can run, in a buffer named like "family 1 queue 0". */
static VkCommandBuffer record_for_queue(const struct fixture *fixture,
                                        const struct kit_queue *queue,
                                        VkCommandBufferUsageFlags usage)
{
    struct kit *kit = fixture->kit;
    VkCommandBuffer commands =
        kit_command_buffer(kit, queue->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    char name[64];
    snprintf(name, sizeof name, "family %u queue %u", queue->family, queue->index);
    kit_name(kit, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)commands, name);
    kit_begin(commands, usage);
    if (queue->properties.queueFlags & VK_QUEUE_GRAPHICS_BIT)
        fixture_record_pass(fixture, commands);
    if (queue->properties.queueFlags & VK_QUEUE_COMPUTE_BIT)
        fixture_record_dispatch(fixture, commands);
    fixture_record_fill(fixture, commands, kit_buffer(kit, 256, 0).handle);
    kit_end(commands);
    return commands;
}

/* every-queue ROUNDS [simultaneous] [fresh]: each queue in position, with up to two in a family. */
static void every_queue(void)
{
    struct kit *kit = kit_create(&(struct kit_options){.all_families = true, .queue_count = 2});
    struct fixture fixture = fixture_create(kit);
    VkCommandBufferUsageFlags usage = has_argument("simultaneous") ? SIMULTANEOUS : 0;
    for (uint32_t i = 0; i < kit->queue_count; i++) {
        VkCommandBuffer commands = VK_NULL_HANDLE;
        for (uint32_t round = 0; round < kit_number(0, 1); round++) {
            if (!commands || has_argument("fresh"))
                commands = record_for_queue(&fixture, &kit->queues[i], usage);
            kit_submit(kit->queues[i].handle, 1, &commands, fixture.fence);
            kit_wait(kit, fixture.fence);
        }
    }
    fixture_destroy(&fixture);
}

struct feeder {
    pthread_t thread;
    struct fixture fixture; /* a copy with a target, a fence and a command buffer of its own */
    VkQueue queue;
};

static void *feed_queue(void *argument)
{
    const struct feeder *feeder = argument;
    const struct fixture *fixture = &feeder->fixture;
    for (uint32_t round = 0; round < kit_number(0, 1); round++) {
        fixture_record_frame(fixture, ONE_TIME);
        kit_submit(feeder->queue, 1, &fixture->commands, fixture->fence);
        kit_wait(fixture->kit, fixture->fence);
    }
    return NULL;
}

/* queue-threads ROUNDS: four threads, each with a graphics queue. */
static void queue_threads(void)
{
    struct feeder feeders[4];
    struct kit *kit = kit_create(&(struct kit_options){.queue_count = KIT_COUNT(feeders)});
    KIT_EXPECT(kit->queue_count == KIT_COUNT(feeders));
    for (size_t i = 0; i < KIT_COUNT(feeders); i++) {
        feeders[i].queue = kit->queues[i].handle;
        feeders[i].fixture = fixture_create(kit);
        feeders[i].fixture.commands =
            kit_command_buffer(kit, kit->queues[i].pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    }
    for (size_t i = 0; i < KIT_COUNT(feeders); i++)
        KIT_EXPECT(pthread_create(&feeders[i].thread, NULL, feed_queue, &feeders[i]) == 0);
    for (size_t i = 0; i < KIT_COUNT(feeders); i++)
        pthread_join(feeders[i].thread, NULL);
    kit_destroy(kit);
}

/* overtaking ROUNDS: the queues run in the reverse of the order in which they were given work. */
static void overtaking(void)
{
    struct kit *kit = kit_create(
        &(struct kit_options){.all_families = true, .queue_count = 2, .needs = KIT_TIMELINE});
    struct fixture fixture = fixture_create(kit);
    VkSemaphore timeline = kit_timeline(kit);
    uint64_t rounds = kit_number(0, 1);
    for (uint32_t i = 0; i < kit->queue_count; i++) {
        for (uint64_t round = 0; round < rounds; round++) {
            uint64_t position = (kit->queue_count - 1 - i) * rounds + round;
            fixture_submit_between(kit->queues[i].handle,
                                   record_for_queue(&fixture, &kit->queues[i], 0), timeline,
                                   position, position + 1);
        }
    }
    fixture_destroy(&fixture);
}

/*
 * On the second queue, one call with two batches. The first signals, and its buffer is submitted
 * again while the second still waits, so the call's fence cannot have signalled.
 */
static void half_finished_call(void)
{
    struct kit *kit = kit_create(
        &(struct kit_options){.all_families = true, .needs = KIT_TIMELINE | KIT_SYNCHRONIZATION2});
    struct fixture fixture = fixture_create(kit);
    const struct kit_queue *queue = &kit->queues[1];
    VkCommandBufferSubmitInfo buffers[2];
    VkSemaphoreSubmitInfo semaphores[2];
    VkSubmitInfo2 batches[2];
    for (size_t i = 0; i < 2; i++) {
        buffers[i] =
            (VkCommandBufferSubmitInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                        .commandBuffer = record_for_queue(&fixture, queue, 0)};
        semaphores[i] = (VkSemaphoreSubmitInfo){.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                                .semaphore = kit_timeline(kit),
                                                .value = 1,
                                                .stageMask = VK_PIPELINE_STAGE_2_TRANSFER_BIT};
        batches[i] = (VkSubmitInfo2){.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                                     .commandBufferInfoCount = 1,
                                     .pCommandBufferInfos = &buffers[i],
                                     .signalSemaphoreInfoCount = i == 0,
                                     .pSignalSemaphoreInfos = &semaphores[i],
                                     .waitSemaphoreInfoCount = i == 1,
                                     .pWaitSemaphoreInfos = &semaphores[i]};
    }
    KIT_CHECK(vkQueueSubmit2(queue->handle, 2, batches, VK_NULL_HANDLE));
    VkSemaphoreWaitInfo wait = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                .semaphoreCount = 1,
                                .pSemaphores = &semaphores[0].semaphore,
                                .pValues = &semaphores[0].value};
    KIT_CHECK(vkWaitSemaphores(kit->device, &wait, UINT64_MAX));
    kit_submit(queue->handle, 1, &buffers[0].commandBuffer, VK_NULL_HANDLE);
    VkSemaphoreSignalInfo signal = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO,
                                    .semaphore = semaphores[1].semaphore,
                                    .value = 1};
    KIT_CHECK(vkSignalSemaphore(kit->device, &signal));
    fixture_destroy(&fixture);
}

/* One simultaneous-use dispatch, pending three times on each of two queues. */
static void shared_buffer(void)
{
    struct fixture fixture = fixture_create(kit_create(&(struct kit_options){.queue_count = 2}));
    kit_begin(fixture.commands, SIMULTANEOUS);
    fixture_record_dispatch(&fixture, fixture.commands);
    kit_end(fixture.commands);
    for (uint32_t i = 0; i < 6; i++)
        kit_submit(fixture.kit->queues[i % 2].handle, 1, &fixture.commands, VK_NULL_HANDLE);
    fixture_destroy(&fixture);
}

/* On a queue created as protected: a frame, a protected batch with a label, and another frame. */
static void protected_queue(void)
{
    VkPhysicalDeviceProtectedMemoryFeatures feature = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROTECTED_MEMORY_FEATURES,
        .protectedMemory = VK_TRUE,
    };
    struct kit *kit = kit_create(&(struct kit_options){
        .device_next = &feature, .queue_flags = VK_DEVICE_QUEUE_CREATE_PROTECTED_BIT});
    struct fixture fixture = fixture_create(kit);
    fixture_run(&fixture, 1);

    VkCommandBuffer secret =
        kit_command_buffer(kit, kit_pool(kit, 0, VK_COMMAND_POOL_CREATE_PROTECTED_BIT),
                           VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    kit_name(kit, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)secret, "secret");
    kit_begin(secret, 0);
    fixture_record_dispatch(&fixture, secret);
    kit_end(secret);
    VkProtectedSubmitInfo protection = {.sType = VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO,
                                        .protectedSubmit = VK_TRUE};
    VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .pNext = &protection,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &secret};
    KIT_CHECK(vkQueueSubmit(kit->queue, 1, &batch, fixture.fence));
    kit_wait(kit, fixture.fence);

    fixture_run(&fixture, 1);
    fixture_destroy(&fixture);
}

/* Two frames on a device made of two GPUs. */
static void device_group(void)
{
    struct kit *kit = kit_create_instance(NULL);
    VkPhysicalDeviceGroupProperties group = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GROUP_PROPERTIES};
    KIT_CHECK(vkEnumeratePhysicalDeviceGroups(kit->instance, &(uint32_t){1}, &group));
    KIT_EXPECT(group.physicalDeviceCount == 2);
    VkDeviceGroupDeviceCreateInfo members = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO,
        .physicalDeviceCount = group.physicalDeviceCount,
        .pPhysicalDevices = group.physicalDevices,
    };
    kit_create_device(kit, &(struct kit_options){.device_next = &members});
    VkCommandBuffer commands = kit_primary(kit, 0);
    kit_dispatch(commands, kit_compute_pipeline(kit, "solver"), 5);
    kit_end_and_run(kit, commands);
    kit_run(kit, commands);
    kit_destroy(kit);
}

/* The program counts the invocations of a secondary with an inherited query, and prints them. */
static void inherited_query(void)
{
    const VkFlags statistic = VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT;
    struct kit *kit = kit_create(&(struct kit_options){
        .features = {.inheritedQueries = VK_TRUE, .pipelineStatisticsQuery = VK_TRUE}});
    struct fixture fixture = fixture_create(kit);
    VkQueryPool pool = kit_query_pool(kit, VK_QUERY_TYPE_PIPELINE_STATISTICS, 1, statistic);

    VkCommandBuffer inheriting =
        kit_command_buffer(kit, kit->queues[0].pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    VkCommandBufferInheritanceInfo inheritance = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
        .pipelineStatistics = statistic,
    };
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .pInheritanceInfo = &inheritance};
    KIT_CHECK(vkBeginCommandBuffer(inheriting, &begin));
    fixture_record_dispatch(&fixture, inheriting);
    kit_end(inheriting);
    VkCommandBuffer plain = kit_secondary(kit, 0, NULL, 0);
    fixture_record_dispatch(&fixture, plain);
    kit_end(plain);

    kit_begin(fixture.commands, 0);
    vkCmdResetQueryPool(fixture.commands, pool, 0, 1);
    vkCmdBeginQuery(fixture.commands, pool, 0, 0);
    vkCmdExecuteCommands(fixture.commands, 1, &inheriting);
    vkCmdEndQuery(fixture.commands, pool, 0);
    vkCmdExecuteCommands(fixture.commands, 1, &plain);
    kit_end_and_run(kit, fixture.commands);

    uint64_t invocations = 0;
    KIT_CHECK(vkGetQueryPoolResults(kit->device, pool, 0, 1, sizeof invocations, &invocations,
                                    sizeof invocations, VK_QUERY_RESULT_64_BIT));
    printf("%" PRIu64 "\n", invocations);
    fixture_destroy(&fixture);
}

/* Three frames. The first sets novel state; the second draws 30, a novel 45, and 600 vertices. */
static void novel_commands(void)
{
    struct fixture fixture = fixture_create(kit_create(NULL));
    VkCommandBuffer commands = fixture.commands;
    /* Looking it up must cost the other frames nothing. */
    shim_novel_draw_function novel_draw =
        (shim_novel_draw_function)kit_proc(fixture.kit, "vkCmdDrawNovelSHIM");
    kit_begin(commands, ONE_TIME);
    ((shim_novel_state_function)kit_proc(fixture.kit, "vkCmdSetNovelStateSHIM"))(commands);
    fixture_record_pass(&fixture, commands);
    kit_end_and_run(fixture.kit, commands);

    kit_begin(commands, ONE_TIME);
    fixture_record_dispatch(&fixture, commands);
    kit_begin_pass(commands, &fixture.pass, 0);
    kit_draw(commands, fixture.graphics, 30);
    novel_draw(commands, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    kit_draw(commands, VK_NULL_HANDLE, 600);
    kit_end_pass(commands, &fixture.pass);
    kit_end_and_run(fixture.kit, commands);

    fixture_run(&fixture, 1);
    KIT_EXPECT(!vkGetDeviceProcAddr(fixture.kit->device, "vkCmdDrawAbsentSHIM"));
    fixture_destroy(&fixture);
}

/*
 * secondaries FRAMES [alone]: the label "both" holds a dispatch, unless "alone" is given, and then
 * two secondaries with one each.
 */
static void secondaries(void)
{
    struct fixture fixture = fixture_create(kit_create(NULL));
    for (uint32_t frame = 0; frame < kit_number(0, 1); frame++) {
        VkCommandBuffer parts[2];
        for (size_t i = 0; i < KIT_COUNT(parts); i++) {
            parts[i] = kit_secondary(fixture.kit, ONE_TIME, NULL, 0);
            fixture_record_dispatch(&fixture, parts[i]);
            kit_end(parts[i]);
        }
        kit_begin(fixture.commands, ONE_TIME);
        kit_begin_label(fixture.kit, fixture.commands, "both");
        if (!has_argument("alone"))
            kit_dispatch(fixture.commands, fixture.compute, 3);
        vkCmdExecuteCommands(fixture.commands, KIT_COUNT(parts), parts);
        kit_end_label(fixture.kit, fixture.commands);
        kit_end_and_run(fixture.kit, fixture.commands);
    }
    fixture_destroy(&fixture);
}

/* A draw of 30 vertices, and two of 300 in the label "props". */
static void record_draws(const struct kit *kit, VkCommandBuffer commands, VkPipeline pipeline)
{
    kit_draw(commands, pipeline, 30);
    kit_begin_label(kit, commands, "props");
    kit_draw(commands, VK_NULL_HANDLE, 300);
    kit_draw(commands, VK_NULL_HANDLE, 300);
    kit_end_label(kit, commands);
}

static void execute_draws(const struct kit *kit, VkCommandBuffer commands,
                          const struct kit_pass *pass, VkPipeline pipeline,
                          VkCommandBufferUsageFlags usage)
{
    VkCommandBuffer secondary = kit_secondary(kit, usage, pass, 0);
    record_draws(kit, secondary, pipeline);
    kit_end(secondary);
    vkCmdExecuteCommands(commands, 1, &secondary);
}

/*
 * pass-parts subpasses|secondaries|simultaneous|suspended: one submit with a render pass and then
 * "physics". The render pass has the work of record_draws() twice, in two parts of that kind.
 */
static void pass_parts(void)
{
    bool subpasses = has_argument("subpasses"), suspends = has_argument("suspended");
    struct kit *kit = kit_create(&(struct kit_options){.needs = KIT_DYNAMIC_RENDERING});
    struct fixture fixture = fixture_create(kit);
    struct kit_pass pass =
        kit_pass(kit, &(struct kit_pass_options){.subpasses = 1 + subpasses, .dynamic = suspends});
    VkPipeline pipeline = kit_pipeline(kit, &pass, NULL);
    VkCommandBuffer commands[2] = {kit_primary(kit, ONE_TIME)};
    if (subpasses) {
        kit_begin_pass(commands[0], &pass, 0);
        record_draws(kit, commands[0], pipeline);
        kit_next_subpass(commands[0], &pass, 0);
        record_draws(kit, commands[0],
                     kit_pipeline(kit, &pass, &(struct kit_pipeline_options){.subpass = 1}));
    } else if (suspends) {
        kit_begin_pass(commands[0], &pass, KIT_SUSPENDING);
        record_draws(kit, commands[0], pipeline);
        kit_end_pass(commands[0], &pass);
        kit_end(commands[0]);
        commands[1] = kit_primary(kit, ONE_TIME);
        kit_begin_pass(commands[1], &pass, KIT_RESUMING);
        record_draws(kit, commands[1], pipeline);
    } else {
        kit_begin_pass(commands[0], &pass, KIT_SECONDARIES);
        for (int i = 0; i < 2; i++)
            execute_draws(kit, commands[0], &pass, pipeline,
                          has_argument("simultaneous") ? SIMULTANEOUS : ONE_TIME);
    }
    kit_end_pass(commands[suspends], &pass);
    fixture_record_dispatch(&fixture, commands[suspends]);
    kit_end(commands[suspends]);
    kit_submit(kit->queue, 1 + suspends, commands, fixture.fence);
    kit_wait(kit, fixture.fence);
    fixture_destroy(&fixture);
}

/*
 * uploads FRAMES: as in DXVK, the second family's queue fills a buffer, and signals the frame that
 * the graphics queue then runs. The label "end" follows each frame.
 */
static void uploads(void)
{
    struct kit *kit =
        kit_create(&(struct kit_options){.all_families = true, .needs = KIT_TIMELINE});
    struct fixture fixture = fixture_create(kit);
    VkSemaphore timeline = kit_timeline(kit);
    const struct kit_queue *transfer = &kit->queues[1];
    for (uint64_t frame = 0; frame < kit_number(0, 1); frame++) {
        fixture_submit_between(transfer->handle, record_for_queue(&fixture, transfer, ONE_TIME),
                               timeline, 2 * frame, 2 * frame + 1);
        VkCommandBuffer commands = kit_primary(kit, ONE_TIME);
        fixture_record_pass(&fixture, commands);
        kit_insert_label(kit, commands, "end");
        kit_end(commands);
        fixture_submit_between(kit->queue, commands, timeline, 2 * frame + 1, 2 * frame + 2);
    }
    fixture_destroy(&fixture);
}

const struct kit_scene device_scenes[] = {
    {"frames", frames},
    {"every-queue", every_queue},
    {"queue-threads", queue_threads},
    {"overtaking", overtaking},
    {"half-finished-call", half_finished_call},
    {"shared-buffer", shared_buffer},
    {"protected-queue", protected_queue},
    {"device-group", device_group},
    {"inherited-query", inherited_query},
    {"novel-commands", novel_commands},
    {"secondaries", secondaries},
    {"pass-parts", pass_parts},
    {"uploads", uploads},
    {0},
};
