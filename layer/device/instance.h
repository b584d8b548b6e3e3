/* What the layer knows about a VkInstance. It does not change after vkCreateInstance. */
#pragma once

#include "common/counters/physical_functions.h"
#include "common/settings/settings.h"
#include "common/util/arena.h"
#include "layer/device/dispatch.h"
#include "layer/device/vulkan.h"

struct instance {
    VkInstance handle;
    /* Only for passing on the look-ups of others. physical_functions.h says why every function that
     * the layer itself calls is loaded with the instance. */
    PFN_vkGetInstanceProcAddr get_address;
    PFN_GetPhysicalDeviceProcAddr get_physical_address;
    uint32_t api_version; /* the version that the layers below were asked for */
    struct settings settings;
    bool counts_shaders; /* the settings name a counter of the group `shader` */
    bool keeps_code;     /* `shaders=code`, which that implies */

    struct physical_functions physical;
    struct device_dispatch debug_utils; /* only the commands of VK_EXT_debug_utils */
    PFN_vkDestroyInstance destroy;
    PFN_vkDestroySurfaceKHR destroy_surface;
    PFN_vkGetPhysicalDeviceFeatures2 get_features2_core;
    PFN_vkGetPhysicalDeviceToolProperties get_tools, get_tools_ext;
};

/* The loader's dispatch pointer. A dispatchable object shares it with its instance or device. */
static inline uint64_t dispatch_key(const void *handle)
{
    return POINTER_KEY(*(void *const *)handle);
}

/* Makes the instance known to instance_find(). False when memory runs out. */
bool instance_register(struct instance *instance);
/* Returns the instance that had this handle, or NULL. */
struct instance *instance_unregister(VkInstance handle);
/* Takes a VkInstance or one of its physical devices. */
struct instance *instance_find(const void *handle);

/* Fills one struct of features. It stays as it is if the instance cannot ask for them. */
void instance_get_features(const struct instance *instance, VkPhysicalDevice physical_device,
                           void *features);
bool instance_offers_extension(const struct instance *instance, VkPhysicalDevice physical_device,
                               const char *name);
bool extension_is_listed(const char *const *names, uint32_t count, const char *name);
/* A copy of the list with one more name. NULL when memory runs out. */
const char **extension_list_add(struct arena *arena, const char *const *names, uint32_t count,
                                const char *name);
