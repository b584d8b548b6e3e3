/*
 * A game's loop on the shim's GPU and display, on a virtual clock:
 *
 *     game play CPU_MS GPU_MS FRAMES_IN_FLIGHT [HITCH...]
 *
 * Each of its 60 frames waits for an earlier one, acquires an image, spends CPU_MS outside Vulkan,
 * submits the label `scene` with GPU_MS of work, and presents. The first hitch is planted in frame
 * 20, the next in frame 30, and so on. A workgroup and a copied MiB must each take 1 ms.
 */
#include <string.h>
#include <time.h>

#include "tests/apps/window.h"
#include "tests/shim/layer/control.h"

#define FRAME_COUNT 60
#define IN_FLIGHT_MAX 3
#define NS_PER_MS 1000000
#define MIB (UINT64_C(1) << 20)

static struct kit *kit;
static VkPipeline pipeline, unused_pipeline;

static void sleep_ms(long ms)
{
    clock_nanosleep(CLOCK_MONOTONIC, 0, &(struct timespec){ms / 1000, ms % 1000 * NS_PER_MS}, NULL);
}

static void stall_next_call(uint64_t ms)
{
    ((shim_stall_function)kit_proc(kit, "vkStallNextCallSHIM"))(kit->device, ms * NS_PER_MS);
}

static void add_work(VkCommandBuffer commands, const char *label, VkPipeline used, uint32_t ms)
{
    kit_begin_label(kit, commands, label);
    kit_dispatch(commands, used, ms);
    kit_end_label(kit, commands);
}

static void *compile_three(void *unused)
{
    static const uint64_t durations_ms[] = {200, 110, 100};
    for (size_t i = 0; i < KIT_COUNT(durations_ms); i++) {
        stall_next_call(durations_ms[i]);
        kit_compute_pipeline(kit, NULL);
    }
    return unused;
}

/* With the shim's trait `non-coherent`, the kit's buffers are in host memory, and type 0 is not. */
static void upload(VkCommandBuffer commands, VkDeviceSize size)
{
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = size,
                               .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkMemoryAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                       .allocationSize = size};
    VkBuffer target;
    VkDeviceMemory memory;
    KIT_CHECK(vkAllocateMemory(kit->device, &allocation, NULL, &memory));
    kit_own(kit, VK_OBJECT_TYPE_DEVICE_MEMORY, (uint64_t)memory);
    KIT_CHECK(vkCreateBuffer(kit->device, &info, NULL, &target));
    kit_own(kit, VK_OBJECT_TYPE_BUFFER, (uint64_t)target);
    KIT_CHECK(vkBindBufferMemory(kit->device, target, memory, 0));
    vkCmdCopyBuffer(commands, kit_buffer(kit, size, 0).handle, target, 1,
                    &(VkBufferCopy){.size = size});
}

/* Polls in a burst, and then `pauses` times at even distances. */
static void poll_for_90_ms(VkFence fence, long pauses)
{
    for (long i = -1000; i < pauses; i++) {
        if (i >= 0)
            clock_nanosleep(CLOCK_MONOTONIC, 0, &(struct timespec){0, 90 * NS_PER_MS / pauses},
                            NULL);
        KIT_EXPECT(vkGetFenceStatus(kit->device, fence) == VK_NOT_READY);
    }
}

static void plant(const char *hitch, VkCommandBuffer commands)
{
    if (strcmp(hitch, "sleep") == 0) {
        sleep_ms(2500);
    } else if (strcmp(hitch, "compile") == 0) {
        compile_three(NULL);
    } else if (strcmp(hitch, "compile-elsewhere") == 0) {
        pthread_t thread;
        KIT_EXPECT(pthread_create(&thread, NULL, compile_three, NULL) == 0);
        KIT_EXPECT(pthread_join(thread, NULL) == 0);
    } else if (strcmp(hitch, "first-use") == 0) {
        kit_dispatch(commands, unused_pipeline, 1);
        stall_next_call(150);
    } else if (strcmp(hitch, "allocate") == 0) {
        stall_next_call(120);
        kit_buffer(kit, 128 * MIB, 0);
    } else if (strcmp(hitch, "upload") == 0) {
        upload(commands, 64 * MIB);
    } else if (strcmp(hitch, "bake") == 0) {
        VkCommandBuffer bake = kit_primary(kit, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
        add_work(bake, "bake", pipeline, 90);
        kit_end_and_run(kit, bake);
    } else if (strcmp(hitch, "spin") == 0 || strcmp(hitch, "check") == 0) {
        poll_for_90_ms(kit_fence(kit), hitch[0] == 's' ? 900 : 1);
    } else {
        KIT_EXPECT(!*hitch);
    }
}

static VkSemaphore create_semaphore(void)
{
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    VkSemaphore semaphore;
    KIT_CHECK(vkCreateSemaphore(kit->device, &info, NULL, &semaphore));
    kit_own(kit, VK_OBJECT_TYPE_SEMAPHORE, (uint64_t)semaphore);
    return semaphore;
}

static void play_frame(const struct window *window, VkFence fence, const char *hitch)
{
    VkSemaphore acquired = create_semaphore(), rendered = create_semaphore();
    uint32_t index;
    KIT_CHECK(vkAcquireNextImageKHR(kit->device, window->swapchain, UINT64_MAX, acquired,
                                    VK_NULL_HANDLE, &index));
    sleep_ms(kit_number(0, 2));
    VkCommandBuffer commands = kit_primary(kit, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    window_make_presentable(commands, window->images[index]);
    add_work(commands, "scene", pipeline, kit_number(1, 2));
    plant(hitch, commands);
    kit_end(commands);

    VkSubmitInfo batch = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .waitSemaphoreCount = 1,
        .pWaitSemaphores = &acquired,
        .pWaitDstStageMask = &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
        .commandBufferCount = 1,
        .pCommandBuffers = &commands,
        .signalSemaphoreCount = 1,
        .pSignalSemaphores = &rendered,
    };
    KIT_CHECK(vkQueueSubmit(kit->queue, 1, &batch, fence));
    VkPresentInfoKHR present = {
        .sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
        .waitSemaphoreCount = 1,
        .pWaitSemaphores = &rendered,
        .swapchainCount = 1,
        .pSwapchains = &window->swapchain,
        .pImageIndices = &index,
    };
    KIT_CHECK(vkQueuePresentKHR(kit->queue, &present));
}

static void play(void)
{
    kit = window_system_open();
    struct window window = {0};
    window_open(&window);
    pipeline = kit_compute_pipeline(kit, "solver");
    unused_pipeline = kit_compute_pipeline(kit, "fireworks");
    uint32_t in_flight = kit_number(2, 2);
    KIT_EXPECT(in_flight >= 1 && in_flight <= IN_FLIGHT_MAX);
    VkFence fences[IN_FLIGHT_MAX];
    for (uint32_t i = 0; i < in_flight; i++)
        fences[i] = kit_fence(kit);

    for (uint32_t frame = 0; frame < FRAME_COUNT; frame++) {
        VkFence fence = fences[frame % in_flight];
        if (frame >= in_flight)
            kit_wait(kit, fence);
        bool has_hitch = frame >= 20 && frame % 10 == 0;
        play_frame(&window, fence, has_hitch ? kit_argument((int)frame / 10 + 1, "") : "");
    }
    window_close(&window);
    window_system_close();
}

int main(int argc, char **argv)
{
    static const struct kit_scene scenes[] = {{"play", play}, {0}};
    return kit_main(argc, argv, (const struct kit_scene *const[]){scenes, NULL});
}
