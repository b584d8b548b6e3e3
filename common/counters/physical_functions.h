/*
 * The functions with which both the layer and the tool ask a physical device what it can do.
 *
 * The layer must load them inside vkCreateInstance. Afterwards, loader 1.3.239 answers a look-up
 * from the end of the chain with the function of the topmost layer. A call would then enter the
 * layers above again, and one that holds a lock, as vkBasalt does, would never return.
 */
#pragma once

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

struct physical_functions {
    uint32_t api_version; /* of the instance */
    PFN_vkEnumerateDeviceExtensionProperties get_extensions;
    PFN_vkGetPhysicalDeviceFeatures get_features;
    PFN_vkGetPhysicalDeviceProperties get_properties;
    PFN_vkGetPhysicalDeviceMemoryProperties get_memory;
    PFN_vkGetPhysicalDeviceQueueFamilyProperties get_families;

    /* Loaded by their core or their KHR names. NULL if the instance has neither. */
    PFN_vkGetPhysicalDeviceFeatures2 get_features2;
    PFN_vkGetPhysicalDeviceProperties2 get_properties2;
    PFN_vkGetPhysicalDeviceMemoryProperties2 get_memory2;

    /* Each may be NULL, and is only for a device that offers its extension. */
    PFN_vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR get_counters;
    PFN_vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR get_passes;
    PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT get_time_domains, get_time_domains_ext;
};

/* `has_properties2` says whether the instance has VK_KHR_get_physical_device_properties2. */
void physical_functions_load(struct physical_functions *functions,
                             PFN_vkGetInstanceProcAddr get_address, VkInstance instance,
                             uint32_t api_version, bool has_properties2);
