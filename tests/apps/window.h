/* X11 windows with FIFO swapchains, for test programs. */
#pragma once

#include "tests/apps/kit/kit.h"

#define WINDOW_SIZE 32
#define WINDOW_IMAGES_MAX 16

struct window {
    uint32_t handle;
    VkSurfaceKHR surface;
    VkSwapchainKHR swapchain;
    VkImage images[WINDOW_IMAGES_MAX];
};

/* Connects to the X server, and makes the kit whose device the windows use. */
struct kit *window_system_open(void);
void window_system_close(void);

/* Makes a window with a surface and a swapchain. `window` starts as all zeros. */
void window_open(struct window *window);
/* Any earlier swapchain becomes the new one's oldSwapchain, and is destroyed. */
void window_create_swapchain(struct window *window);
/* Destroys the swapchain alone. */
void window_hide(struct window *window);
void window_close(struct window *window);

void window_make_presentable(VkCommandBuffer commands, VkImage image);
