/* A display that frees one swapchain image in each SHIM_REFRESH_MS, as vertical sync does. */
#include "shim.h"

static VkResult VKAPI_CALL shim_AcquireNextImage(VkDevice handle, VkSwapchainKHR swapchain,
                                                 uint64_t timeout_ns, VkSemaphore semaphore,
                                                 VkFence fence, uint32_t *index)
{
    (void)timeout_ns;
    struct device *device = device_of(handle);
    uint32_t image_count = 0;
    device->next.GetSwapchainImagesKHR(handle, swapchain, &image_count, NULL);

    pthread_mutex_lock(&shim_lock);
    uint64_t now_ns = host_now_ns(), due_ns = device->image_free_ns + device->settings.refresh_ns;
    uint64_t free_ns = device->image_free_ns = due_ns > now_ns ? due_ns : now_ns;
    *index = (uint32_t)(device->acquires++ % image_count);
    struct sync_object *signals[] = {object_find(VK_OBJECT_TYPE_SEMAPHORE, (uint64_t)semaphore),
                                     object_find(VK_OBJECT_TYPE_FENCE, (uint64_t)fence)};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        if (signals[i]) {
            signals[i]->value = 1;
            signals[i]->signal_ns = free_ns;
        }
    }
    pthread_mutex_unlock(&shim_lock);
    if (!settings_have(&device->settings, "early-acquire"))
        host_sleep_until(free_ns);
    return VK_SUCCESS;
}

const struct hook display_hooks[] = {
    HOOK(AcquireNextImage, "display"),
    {0},
};
