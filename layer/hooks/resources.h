/* What the hooks of queues and swapchains tell those of buffers and images. */
#pragma once

#include "layer/device/device.h"

/* Call it once the driver has accepted the batch. */
void resources_bind_sparse(struct device *device, const VkBindSparseInfo *info);

/* A swapchain's images are resources too, which live as long as it does. */
void resources_add_swapchain(struct device *device, VkSwapchainKHR handle,
                             const VkSwapchainCreateInfoKHR *info);
/* Call it before the driver destroys the swapchain. Accepts a null handle. */
void resources_remove_swapchain(struct device *device, VkSwapchainKHR handle);
/* Its id in the capture, or 0. */
uint64_t resources_swapchain_id(struct device *device, VkSwapchainKHR handle);
