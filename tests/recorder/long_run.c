/*
 * A game on the shim's GPU and display, on a virtual clock, that follows a list of steps:
 *
 *     long-run play frames 100 10  frames 1 300  hold
 *
 * All of it runs on the thread `render`, within the queue label `level`. Frame N has the label
 * `scene`, in which the pipeline `solver` runs N % 5 + 1 groups and `terrain` draws 30 vertices.
 */
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "tests/apps/window.h"
#include "tests/recorder/worker_pace.h"

#include "plain.vert.h"

#define NS_PER_MS 1000000
#define RESOURCES_MAX 8

struct resource {
    VkBuffer buffer;
    VkDeviceMemory memory;
};

static struct kit *kit;
static struct window window;
static struct kit_pass pass;
static VkPipeline solver, terrain;
static VkCommandBuffer commands;
static VkSemaphore acquired, rendered;
static struct resource resources[RESOURCES_MAX];
static uint32_t frame, long_labels;
static bool churns;
static int next_argument;

static uint32_t take_number(void)
{
    return kit_number(next_argument++, 0);
}

static void sleep_ms(long ms)
{
    clock_nanosleep(CLOCK_MONOTONIC, 0, &(struct timespec){ms / 1000, ms % 1000 * NS_PER_MS}, NULL);
}

static struct resource create_resource(const char *name, VkDeviceSize size)
{
    struct resource made;
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = size,
                               .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkMemoryAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                       .allocationSize = size};
    VkMemoryRequirements needs;
    KIT_CHECK(vkCreateBuffer(kit->device, &info, NULL, &made.buffer));
    vkGetBufferMemoryRequirements(kit->device, made.buffer, &needs);
    KIT_CHECK(vkAllocateMemory(kit->device, &allocation, NULL, &made.memory));
    KIT_CHECK(vkBindBufferMemory(kit->device, made.buffer, made.memory, 0));
    kit_name(kit, VK_OBJECT_TYPE_BUFFER, (uint64_t)made.buffer, name);
    return made;
}

static void destroy_resource(struct resource *resource)
{
    vkDestroyBuffer(kit->device, resource->buffer, NULL);
    vkFreeMemory(kit->device, resource->memory, NULL);
    *resource = (struct resource){0};
}

/* It draws nothing, so the driver compiles little. */
static VkPipeline create_passing_pipeline(void)
{
    VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = sizeof(plain_vert),
                                     .pCode = plain_vert};
    VkPipelineShaderStageCreateInfo stage = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = VK_SHADER_STAGE_VERTEX_BIT,
        .pName = "main",
    };
    KIT_CHECK(vkCreateShaderModule(kit->device, &code, NULL, &stage.module));
    struct kit_graphics graphics;
    kit_graphics_init(&graphics, kit, &pass, &stage, 1);
    graphics.rasterization.rasterizerDiscardEnable = VK_TRUE;
    VkPipeline pipeline;
    KIT_CHECK(
        vkCreateGraphicsPipelines(kit->device, VK_NULL_HANDLE, 1, &graphics.info, NULL, &pipeline));
    vkDestroyShaderModule(kit->device, stage.module, NULL);
    return pipeline;
}

static void *make_passing_resource(void *name)
{
    struct resource resource = create_resource(name, 4096);
    destroy_resource(&resource);
    return NULL;
}

/* Each object gets its name after its use, and none outlives the frame. */
static void end_churn(VkPipeline pipeline)
{
    char name[32];
    snprintf(name, sizeof(name), "passing %u", frame);
    kit_name(kit, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, name);
    kit_name(kit, VK_OBJECT_TYPE_COMMAND_BUFFER, (uint64_t)commands, name);
    vkDestroyPipeline(kit->device, pipeline, NULL);
    pthread_t thread;
    KIT_EXPECT(pthread_create(&thread, NULL, make_passing_resource, name) == 0);
    KIT_EXPECT(pthread_join(thread, NULL) == 0);
    vkFreeCommandBuffers(kit->device, kit->queues[0].pool, 1, &commands);
    commands = kit_command_buffer(kit, kit->queues[0].pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    window_create_swapchain(&window);
}

static void record_frame(VkImage image, VkPipeline passing)
{
    kit_begin(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    window_make_presentable(commands, image);
    kit_begin_label(kit, commands, "scene");
    kit_dispatch(commands, solver, frame % 5 + 1);
    kit_begin_pass(commands, &pass, 0);
    kit_draw(commands, terrain, 30);
    if (passing)
        kit_draw(commands, passing, 0);
    kit_end_pass(commands, &pass);
    kit_end_label(kit, commands);
    for (uint32_t i = 0; i < long_labels; i++) {
        char name[1001];
        snprintf(name, sizeof(name), "%0500u%0500u", frame, i);
        kit_begin_label(kit, commands, name);
        kit_end_label(kit, commands);
    }
    kit_end(commands);
}

static void play_frame(uint32_t ms)
{
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &end);
    long end_ns = end.tv_nsec + (long)ms * NS_PER_MS;
    end = (struct timespec){end.tv_sec + end_ns / 1000000000, end_ns % 1000000000};

    sleep_ms(1);
    uint32_t index;
    KIT_CHECK(vkAcquireNextImageKHR(kit->device, window.swapchain, UINT64_MAX, acquired,
                                    VK_NULL_HANDLE, &index));
    VkPipeline passing = churns ? create_passing_pipeline() : VK_NULL_HANDLE;
    record_frame(window.images[index], passing);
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
    KIT_CHECK(vkQueueSubmit(kit->queue, 1, &batch, VK_NULL_HANDLE));
    KIT_CHECK(vkQueueWaitIdle(kit->queue));
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL);
    VkPresentInfoKHR present = {
        .sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
        .waitSemaphoreCount = 1,
        .pWaitSemaphores = &rendered,
        .swapchainCount = 1,
        .pSwapchains = &window.swapchain,
        .pImageIndices = &index,
    };
    KIT_CHECK(vkQueuePresentKHR(kit->queue, &present));
    if (passing)
        end_churn(passing);
    frame++;
}

/* frames COUNT MS */
static void frames(void)
{
    for (uint32_t count = take_number(), ms = take_number(); count > 0; count--) {
        play_frame(ms);
        worker_pace_await_poll();
    }
}

/* allocate SLOT MIB: makes the buffer `slot SLOT`, with memory of its own. */
static void allocate(void)
{
    uint32_t slot = take_number() % RESOURCES_MAX;
    char name[16];
    snprintf(name, sizeof(name), "slot %u", slot);
    resources[slot] = create_resource(name, (VkDeviceSize)take_number() << 20);
}

/* free SLOT */
static void free_slot(void)
{
    destroy_resource(&resources[take_number() % RESOURCES_MAX]);
}

/* churn: from now on, each frame makes and destroys objects of all kinds, and a thread. */
static void churn(void)
{
    churns = true;
}

/* labels COUNT: from now on, each frame has that many more labels, with 1,000 new bytes each. */
static void labels(void)
{
    long_labels = take_number();
}

/* next_level: the queue label `next level` takes the place of the one that is open. */
static void next_level(void)
{
    kit_end_queue_label(kit, kit->queue);
    kit_begin_queue_label(kit, kit->queue, "next level");
}

/* hold: prints a line, and lets time pass without a Vulkan call until a byte comes in. */
static void hold(void)
{
    puts("holding");
    fflush(stdout);
    while (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 1) == 0)
        sleep_ms(20);
    KIT_EXPECT(read(STDIN_FILENO, &(char){0}, 1) >= 0);
}

static VkCommandBuffer record_last(void)
{
    VkCommandBuffer last = kit_primary(kit, 0);
    kit_name(kit, VK_OBJECT_TYPE_COMMAND_BUFFER, (uint64_t)last, "last");
    kit_dispatch(last, solver, 1);
    kit_end(last);
    return last;
}

/* lose: submits the command buffer `last`, with which the shim is to lose the device. */
static void lose(void)
{
    VkCommandBuffer last = record_last();
    kit_submit(kit->queue, 1, &last, VK_NULL_HANDLE);
    KIT_EXPECT(vkQueueWaitIdle(kit->queue) == VK_ERROR_DEVICE_LOST);
    worker_pace_await_poll();
}

/* exit: without destroying the device. */
static void exit_at_once(void)
{
    exit(EXIT_SUCCESS);
}

/* kill */
static void kill_self(void)
{
    raise(SIGKILL);
}

static VkSemaphore create_semaphore(void)
{
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    VkSemaphore semaphore;
    KIT_CHECK(vkCreateSemaphore(kit->device, &info, NULL, &semaphore));
    kit_own(kit, VK_OBJECT_TYPE_SEMAPHORE, (uint64_t)semaphore);
    return semaphore;
}

static void take_step(const char *name)
{
    static const struct kit_scene steps[] = {
        {"frames", frames},     {"allocate", allocate},     {"free", free_slot}, {"churn", churn},
        {"labels", labels},     {"next_level", next_level}, {"hold", hold},      {"lose", lose},
        {"exit", exit_at_once}, {"kill", kill_self},
    };
    for (size_t i = 0; i < KIT_COUNT(steps); i++) {
        if (strcmp(steps[i].name, name) == 0) {
            steps[i].run();
            return;
        }
    }
    kit_fail("there is no step '%s'", name);
}

static void play(void)
{
    kit = window_system_open();
    KIT_EXPECT(pthread_setname_np(pthread_self(), "render") == 0);
    window_open(&window);
    pass = kit_pass(kit, NULL);
    solver = kit_compute_pipeline(kit, "solver");
    terrain = kit_pipeline(kit, &pass, &(struct kit_pipeline_options){.name = "terrain"});
    commands = kit_command_buffer(kit, kit->queues[0].pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    acquired = create_semaphore();
    rendered = create_semaphore();
    kit_begin_queue_label(kit, kit->queue, "level");
    for (const char *name; (name = kit_argument(next_argument++, NULL));)
        take_step(name);
    kit_end_queue_label(kit, kit->queue);
    for (size_t i = 0; i < RESOURCES_MAX; i++)
        destroy_resource(&resources[i]);
    window_close(&window);
    window_system_close();
}

/* hang: without a window, runs 2 groups three times, and holds while `last` waits on the GPU. */
static void hang(void)
{
    kit = kit_create(&(struct kit_options){.needs = KIT_TIMELINE});
    solver = kit_compute_pipeline(kit, "solver");
    for (int i = 0; i < 3; i++) {
        commands = kit_primary(kit, 0);
        kit_dispatch(commands, solver, 2);
        kit_end_and_run(kit, commands);
        sleep_ms(10);
    }
    VkCommandBuffer last = record_last();
    VkSemaphore timeline = kit_timeline(kit);
    VkTimelineSemaphoreSubmitInfo values = {
        .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
        .waitSemaphoreValueCount = 1,
        .pWaitSemaphoreValues = &(uint64_t){1},
    };
    VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkSubmitInfo batch = {
        VK_STRUCTURE_TYPE_SUBMIT_INFO, &values, 1, &timeline, &stages, 1, &last, 0, NULL};
    KIT_CHECK(vkQueueSubmit(kit->queue, 1, &batch, VK_NULL_HANDLE));
    worker_pace_await_poll();
    hold();
    VkSemaphoreSignalInfo signal = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, timeline, 1};
    KIT_CHECK(vkSignalSemaphore(kit->device, &signal));
    kit_destroy(kit);
}

/* idle: holds with a device that has had no work. */
static void idle(void)
{
    kit = kit_create(NULL);
    hold();
    kit_destroy(kit);
}

int main(int argc, char **argv)
{
    static const struct kit_scene scenes[] = {{"play", play}, {"hang", hang}, {"idle", idle}, {0}};
    return kit_main(argc, argv, (const struct kit_scene *const[]){scenes, NULL});
}
