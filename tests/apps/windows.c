/*
 * A program with X11 windows, named by the letters a to z. It takes its steps from standard input,
 * one on each line:
 *
 *     open W        a window with a surface and a swapchain
 *     resize W      a new swapchain that names the old one in oldSwapchain
 *     hide W        destroys the swapchain alone
 *     show W        a new swapchain for a hidden window
 *     close W       destroys the swapchain, the surface and the window
 *     present WW..  one submit that prepares the images, and one present call for all these windows
 *     dispatch N    one submit of N groups
 *     echo TEXT
 */
#include "tests/apps/window.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WINDOW_COUNT 26

static struct kit *kit;
static struct window windows[WINDOW_COUNT];

static struct window *find_window(char letter)
{
    KIT_EXPECT(letter >= 'a' && letter < 'a' + WINDOW_COUNT);
    return &windows[letter - 'a'];
}

static void present(const char *letters, VkFence fence)
{
    VkSwapchainKHR swapchains[WINDOW_COUNT];
    uint32_t indices[WINDOW_COUNT], count = 0;
    VkCommandBuffer commands = kit_primary(kit, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    for (; letters[count] && count < WINDOW_COUNT; count++) {
        const struct window *window = find_window(letters[count]);
        swapchains[count] = window->swapchain;
        KIT_CHECK(vkAcquireNextImageKHR(kit->device, swapchains[count], UINT64_MAX, VK_NULL_HANDLE,
                                        fence, &indices[count]));
        kit_wait(kit, fence);
        window_make_presentable(commands, window->images[indices[count]]);
    }
    kit_end_and_run(kit, commands);
    VkPresentInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
        .swapchainCount = count,
        .pSwapchains = swapchains,
        .pImageIndices = indices,
    };
    KIT_CHECK(vkQueuePresentKHR(kit->queue, &info));
}

static void dispatch(VkPipeline pipeline, uint32_t groups)
{
    VkCommandBuffer commands = kit_primary(kit, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    kit_dispatch(commands, pipeline, groups);
    kit_end_and_run(kit, commands);
}

int main(void)
{
    kit = window_system_open();
    VkPipeline pipeline = kit_compute_pipeline(kit, NULL);
    VkFence fence = kit_fence(kit);

    for (char step[16], argument[32]; scanf("%15s %31s", step, argument) == 2;) {
        if (strcmp(step, "open") == 0)
            window_open(find_window(*argument));
        else if (strcmp(step, "resize") == 0 || strcmp(step, "show") == 0)
            window_create_swapchain(find_window(*argument));
        else if (strcmp(step, "hide") == 0)
            window_hide(find_window(*argument));
        else if (strcmp(step, "close") == 0)
            window_close(find_window(*argument));
        else if (strcmp(step, "present") == 0)
            present(argument, fence);
        else if (strcmp(step, "dispatch") == 0)
            dispatch(pipeline, (uint32_t)strtoul(argument, NULL, 10));
        else
            KIT_EXPECT(strcmp(step, "echo") == 0 && puts(argument) >= 0 && fflush(stdout) == 0);
    }
    for (size_t i = 0; i < WINDOW_COUNT; i++) {
        if (windows[i].surface)
            window_close(&windows[i]);
    }
    window_system_close();
    return 0;
}
