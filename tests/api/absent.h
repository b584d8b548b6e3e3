#pragma once

#include <vulkan/vulkan_core.h>

/* Returns the number of calls, or the negated line of the first that was wrong. */
int call_everything(VkDevice handle, PFN_vkGetDeviceProcAddr get_address);
