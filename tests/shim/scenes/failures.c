/* Scenes that meet failures. A call of the program's own that fails ends it, except where noted. */
#include "tests/shim/scenes/heap.h"
#include "tests/shim/scenes/stage.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/*
 * Every way in which the profiler gets slots and seams: the frame, twice as it was recorded; a
 * simultaneous-use secondary twice; a secondary in a pass; and a fill on each further queue.
 */
static void run_all_paths(const struct stage *stage)
{
    struct kit *kit = stage->kit;
    stage_record_frame(stage, 0);
    stage_submit(stage);
    stage_submit(stage);

    VkCommandBuffer outside = kit_secondary(kit, SIMULTANEOUS, NULL, 0);
    stage_record_dispatch(stage, outside);
    kit_end(outside);
    VkCommandBuffer inside = kit_secondary(kit, SIMULTANEOUS, &stage->pass, 0);
    kit_draw(inside, stage->graphics, 630);
    kit_end(inside);
    VkCommandBuffer primary = kit_primary(kit, ONE_TIME);
    kit_name(kit, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)primary, "secondaries");
    vkCmdExecuteCommands(primary, 2, (VkCommandBuffer[]){outside, outside});
    kit_begin_pass(primary, &stage->pass, KIT_SECONDARIES);
    vkCmdExecuteCommands(primary, 1, &inside);
    kit_end_pass(primary, &stage->pass);
    kit_begin_queue_label(kit, kit->queue, "late");
    kit_end_and_run(kit, primary);
    kit_end_queue_label(kit, kit->queue);

    for (uint32_t i = 1; i < kit->queue_count; i++) {
        VkCommandBuffer commands =
            kit_command_buffer(kit, kit->queues[i].pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
        kit_begin(commands, 0);
        stage_record_fill(stage, commands, stage->buffer);
        kit_end(commands);
        for (int round = 0; round < 2; round++) {
            kit_submit(kit->queues[i].handle, 1, &commands, stage->fence);
            kit_wait(kit, stage->fence);
        }
    }
}

static void run_on_new_device(const struct kit *instance_of)
{
    struct stage stage =
        stage_create_spared(instance_of, (struct kit_options){.all_families = true});
    run_all_paths(&stage);
    stage_destroy(&stage);
}

static void all_paths(void)
{
    run_on_new_device(NULL);
}

/* failing-calls CALLS COUNT: on the Nth of so many devices, COUNT calls fail from the Nth on. */
static void failing_calls(void)
{
    struct kit *instance = kit_create_instance(NULL);
    for (uint32_t call = 1; call <= kit_number(0, 1); call++) {
        char setting[64];
        snprintf(setting, sizeof setting, "resources:%u:%u", call, kit_number(1, 1));
        KIT_EXPECT(setenv("SHIM_FAIL", setting, 1) == 0);
        fprintf(stderr, "round %u\n", call);
        run_on_new_device(instance);
    }
    kit_destroy(instance);
}

/* failing-heap LIBRARY COUNT [FIRST STEP]: likewise for its allocations, until none is left. */
static void failing_heap(void)
{
    heap_watch(kit_argument(0, ""));
    /* Keeps the driver loaded, which takes far longer than a round. */
    struct kit *keeper = kit_create_instance(NULL);
    uint32_t allocation = kit_number(2, 1);
    do {
        fprintf(stderr, "round %u\n", allocation);
        heap_fail(allocation, kit_number(1, 1));
        run_on_new_device(NULL);
        allocation += kit_number(3, 1);
    } while (heap_has_failed());
    heap_fail(0, 0);
    kit_destroy(keeper);
}

/* no-thread LIBRARY: five frames, during which the library can start no thread. */
static void no_thread(void)
{
    heap_watch(kit_argument(0, ""));
    heap_refuse_threads();
    struct stage stage = stage_create(kit_create(NULL));
    stage_run(&stage, 5);
    stage_destroy(&stage);
}

/* unchecked FRAMES [no-fence] [pause]: prints the result of each submit and wait. */
static void unchecked(void)
{
    struct stage stage = stage_create(kit_create(NULL));
    VkDevice device = stage.kit->device;
    VkQueue queue = stage.kit->queue;
    VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &stage.commands};
    stage_record_frame(&stage, 0);
    for (uint32_t frame = 0; frame < kit_number(0, 1); frame++) {
        VkFence fence = has_argument("no-fence") ? VK_NULL_HANDLE : kit_fence(stage.kit);
        VkResult result = vkQueueSubmit(queue, 1, &batch, fence);
        printf("%d", result);
        if (result == VK_SUCCESS) {
            printf(" %d", fence ? vkWaitForFences(device, 1, &fence, VK_TRUE, UINT64_MAX)
                                : vkQueueWaitIdle(queue));
        }
        printf("\n");
        if (has_argument("pause"))
            usleep(30000);
    }
    stage_destroy(&stage);
}

/* Three frames; the label "span" holds the first two. A submit that fails is tried again. */
static void retrying(void)
{
    struct stage stage = stage_create(kit_create(NULL));
    for (int frame = 0; frame < 3; frame++) {
        VkCommandBuffer commands = kit_primary(stage.kit, 0);
        if (frame == 0)
            kit_begin_label(stage.kit, commands, "span");
        stage_record_dispatch(&stage, commands);
        if (frame == 1)
            kit_end_label(stage.kit, commands);
        kit_end(commands);
        VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              .commandBufferCount = 1,
                              .pCommandBuffers = &commands};
        while (vkQueueSubmit(stage.kit->queue, 1, &batch, VK_NULL_HANDLE) != VK_SUCCESS)
            printf("frame %d failed\n", frame);
        KIT_CHECK(vkQueueWaitIdle(stage.kit->queue));
    }
    stage_destroy(&stage);
}

const struct kit_scene failure_scenes[] = {
    {"all-paths", all_paths},
    {"failing-calls", failing_calls},
    {"failing-heap", failing_heap},
    {"no-thread", no_thread},
    {"unchecked", unchecked},
    {"retrying", retrying},
    {0},
};
