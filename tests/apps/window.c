#define VK_USE_PLATFORM_XCB_KHR
#include "tests/apps/window.h"

static struct kit *kit;
static xcb_connection_t *connection;

struct kit *window_system_open(void)
{
    connection = xcb_connect(NULL, NULL);
    KIT_EXPECT(!xcb_connection_has_error(connection));
    kit = kit_create(&(struct kit_options){
        .instance_extensions =
            KIT_NAMES(VK_KHR_SURFACE_EXTENSION_NAME, VK_KHR_XCB_SURFACE_EXTENSION_NAME),
        .extensions = KIT_NAMES(VK_KHR_SWAPCHAIN_EXTENSION_NAME),
    });
    return kit;
}

void window_system_close(void)
{
    kit_destroy(kit);
    xcb_disconnect(connection);
}

void window_hide(struct window *window)
{
    KIT_CHECK(vkDeviceWaitIdle(kit->device));
    vkDestroySwapchainKHR(kit->device, window->swapchain, NULL);
    window->swapchain = VK_NULL_HANDLE;
}

void window_create_swapchain(struct window *window)
{
    VkSurfaceCapabilitiesKHR capabilities;
    KIT_CHECK(
        vkGetPhysicalDeviceSurfaceCapabilitiesKHR(kit->physical, window->surface, &capabilities));
    VkSwapchainCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = window->surface,
        .minImageCount = capabilities.minImageCount,
        .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
        .imageExtent = capabilities.currentExtent,
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
        .preTransform = capabilities.currentTransform,
        .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
        .presentMode = VK_PRESENT_MODE_FIFO_KHR,
        .oldSwapchain = window->swapchain,
    };
    VkSwapchainKHR swapchain;
    KIT_CHECK(vkCreateSwapchainKHR(kit->device, &info, NULL, &swapchain));
    window_hide(window);
    window->swapchain = swapchain;
    uint32_t count;
    KIT_CHECK(vkGetSwapchainImagesKHR(kit->device, swapchain, &count, NULL));
    KIT_EXPECT(count <= WINDOW_IMAGES_MAX);
    KIT_CHECK(vkGetSwapchainImagesKHR(kit->device, swapchain, &count, window->images));
}

void window_open(struct window *window)
{
    const xcb_screen_t *screen = xcb_setup_roots_iterator(xcb_get_setup(connection)).data;
    window->handle = xcb_generate_id(connection);
    xcb_create_window(connection, XCB_COPY_FROM_PARENT, window->handle, screen->root, 0, 0,
                      WINDOW_SIZE, WINDOW_SIZE, 0, XCB_WINDOW_CLASS_INPUT_OUTPUT,
                      screen->root_visual, 0, NULL);
    xcb_map_window(connection, window->handle);
    VkXcbSurfaceCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR,
        .connection = connection,
        .window = window->handle,
    };
    KIT_CHECK(vkCreateXcbSurfaceKHR(kit->instance, &info, NULL, &window->surface));
    VkBool32 supported;
    KIT_CHECK(vkGetPhysicalDeviceSurfaceSupportKHR(kit->physical, kit->queues[0].family,
                                                   window->surface, &supported));
    if (!supported)
        kit_skip(kit, "a way to present to this X server");
    window_create_swapchain(window);
}

void window_close(struct window *window)
{
    window_hide(window);
    vkDestroySurfaceKHR(kit->instance, window->surface, NULL);
    xcb_destroy_window(connection, window->handle);
    *window = (struct window){0};
}

void window_make_presentable(VkCommandBuffer commands, VkImage image)
{
    VkImageMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .newLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
        .image = image,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1},
    };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}
