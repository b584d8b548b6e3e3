#include "common/counters/physical_functions.h"

void physical_functions_load(struct physical_functions *functions,
                             PFN_vkGetInstanceProcAddr get_address, VkInstance instance,
                             uint32_t api_version, bool has_properties2)
{
    *functions = (struct physical_functions){.api_version = api_version};
#define LOAD(member, name) \
    (functions->member = (__typeof__(functions->member))get_address(instance, name))
    LOAD(get_extensions, "vkEnumerateDeviceExtensionProperties");
    LOAD(get_features, "vkGetPhysicalDeviceFeatures");
    LOAD(get_properties, "vkGetPhysicalDeviceProperties");
    LOAD(get_memory, "vkGetPhysicalDeviceMemoryProperties");
    LOAD(get_families, "vkGetPhysicalDeviceQueueFamilyProperties");
    if (api_version >= VK_API_VERSION_1_1) {
        LOAD(get_features2, "vkGetPhysicalDeviceFeatures2");
        LOAD(get_properties2, "vkGetPhysicalDeviceProperties2");
        LOAD(get_memory2, "vkGetPhysicalDeviceMemoryProperties2");
    } else if (has_properties2) {
        LOAD(get_features2, "vkGetPhysicalDeviceFeatures2KHR");
        LOAD(get_properties2, "vkGetPhysicalDeviceProperties2KHR");
        LOAD(get_memory2, "vkGetPhysicalDeviceMemoryProperties2KHR");
    }
    LOAD(get_counters, "vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR");
    LOAD(get_passes, "vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR");
    LOAD(get_time_domains, "vkGetPhysicalDeviceCalibrateableTimeDomainsKHR");
    LOAD(get_time_domains_ext, "vkGetPhysicalDeviceCalibrateableTimeDomainsEXT");
#undef LOAD
}
