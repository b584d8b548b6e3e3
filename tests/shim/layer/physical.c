/* The simulated device's features, properties and extensions, which the driver must not see. */
#include "shim.h"

#include <stdlib.h>
#include <string.h>

#define EXTENSIONS_MAX 512
#define PERFORMANCE_QUERY VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME

/* A feature that a trait adds or takes away. */
static const struct feature {
    const char *trait;
    VkBool32 value;
    VkStructureType type;
    size_t offset;
} features[] = {
#define FEATURE(trait, value, type, structure, member)          \
    {                                                           \
        trait, value, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type, \
            offsetof(VkPhysicalDevice##structure, member)       \
    }
    FEATURE("no-statistics", VK_FALSE, FEATURES_2, Features2, features.pipelineStatisticsQuery),
    FEATURE("no-precise-occlusion", VK_FALSE, FEATURES_2, Features2,
            features.occlusionQueryPrecise),
    FEATURE("no-host-reset", VK_FALSE, VULKAN_1_2_FEATURES, Vulkan12Features, hostQueryReset),
    FEATURE("no-host-reset", VK_FALSE, HOST_QUERY_RESET_FEATURES, HostQueryResetFeatures,
            hostQueryReset),
    FEATURE("no-device-address", VK_FALSE, VULKAN_1_2_FEATURES, Vulkan12Features,
            bufferDeviceAddress),
    FEATURE("no-device-address", VK_FALSE, BUFFER_DEVICE_ADDRESS_FEATURES,
            BufferDeviceAddressFeatures, bufferDeviceAddress),
    FEATURE("inherited-queries", VK_TRUE, FEATURES_2, Features2, features.inheritedQueries),
    FEATURE("protected-memory", VK_TRUE, VULKAN_1_1_FEATURES, Vulkan11Features, protectedMemory),
    FEATURE("protected-memory", VK_TRUE, PROTECTED_MEMORY_FEATURES, ProtectedMemoryFeatures,
            protectedMemory),
    FEATURE("counters", VK_TRUE, PERFORMANCE_QUERY_FEATURES_KHR, PerformanceQueryFeaturesKHR,
            performanceCounterQueryPools),
};

/* Returns the feature's member in the chain, or NULL if it is not there or its trait is off. */
static VkBool32 *feature_find(const struct feature *feature, const struct settings *settings,
                              const void *chain)
{
    char *node = settings_have(settings, feature->trait) ? chain_find(chain, feature->type) : NULL;
    return node ? (VkBool32 *)(node + feature->offset) : NULL;
}

static void VKAPI_CALL shim_GetPhysicalDeviceFeatures2(VkPhysicalDevice physical,
                                                       VkPhysicalDeviceFeatures2 *chain)
{
    const struct instance *instance = instance_of(physical);
    instance->next.GetPhysicalDeviceFeatures2(physical, chain);
    for (size_t i = 0; i < COUNT_OF(features); i++) {
        VkBool32 *value = feature_find(&features[i], &instance->settings, chain);
        if (value)
            *value = features[i].value;
    }
}

static void VKAPI_CALL shim_GetPhysicalDeviceFeatures(VkPhysicalDevice physical,
                                                      VkPhysicalDeviceFeatures *core)
{
    VkPhysicalDeviceFeatures2 chain = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    shim_GetPhysicalDeviceFeatures2(physical, &chain);
    *core = chain.features;
}

static void VKAPI_CALL shim_GetPhysicalDeviceProperties(VkPhysicalDevice physical,
                                                        VkPhysicalDeviceProperties *properties)
{
    const struct instance *instance = instance_of(physical);
    instance->next.GetPhysicalDeviceProperties(physical, properties);
    properties->limits.timestampPeriod = instance->settings.period;
    if (settings_have(&instance->settings, "discrete"))
        properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    for (uint32_t i = 0; i < instance->settings.family_count; i++) {
        if (instance->settings.families[i].timestampValidBits == 0)
            properties->limits.timestampComputeAndGraphics = VK_FALSE;
    }
}

/* The beginnings of VK_KHR_maintenance7's structs, which the oldest headers lack. */
#define LAYERED_API_LIST ((VkStructureType)1000562002)
#define LAYERED_VULKAN ((VkStructureType)1000562004)

struct layered_api_list {
    VkBaseOutStructure head;
    uint32_t count;
    VkBaseOutStructure *apis;
};

struct layered_vulkan {
    VkBaseOutStructure head;
    VkPhysicalDeviceProperties2 properties;
};

static void set_driver_id(void *chain, uint32_t id)
{
    VkPhysicalDeviceDriverProperties *driver =
        chain_find(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES);
    if (driver && id)
        driver->driverID = (VkDriverId)id;
}

static void describe_driver(const struct settings *settings, VkPhysicalDeviceProperties2 *chain)
{
    bool is_venus = settings_have(settings, "venus");
    set_driver_id(chain, is_venus ? VK_DRIVER_ID_MESA_VENUS : settings->driver_id);
    struct layered_api_list *list = is_venus ? chain_find(chain, LAYERED_API_LIST) : NULL;
    if (!list)
        return;
    list->count = 1;
    struct layered_vulkan *host = chain_find(list->apis, LAYERED_VULKAN);
    if (host)
        set_driver_id(&host->properties, settings->driver_id);
}

static void VKAPI_CALL shim_GetPhysicalDeviceProperties2(VkPhysicalDevice physical,
                                                         VkPhysicalDeviceProperties2 *chain)
{
    instance_of(physical)->next.GetPhysicalDeviceProperties2(physical, chain);
    shim_GetPhysicalDeviceProperties(physical, &chain->properties);
    describe_driver(&instance_of(physical)->settings, chain);
    VkPhysicalDevicePerformanceQueryPropertiesKHR *performance =
        chain_find(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_PROPERTIES_KHR);
    if (performance)
        performance->allowCommandBufferQueryCopies = VK_FALSE;
    VkPhysicalDeviceDrmPropertiesEXT *drm =
        chain_find(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRM_PROPERTIES_EXT);
    if (drm && settings_have(&instance_of(physical)->settings, "render-node")) {
        drm->hasRender = VK_TRUE;
        drm->renderMinor = 250; /* that of tests/counters/amdgpu_standin.c */
    }
}

uint32_t physical_families(VkPhysicalDevice physical, VkQueueFamilyProperties *families)
{
    const struct instance *instance = instance_of(physical);
    if (instance->settings.simulated) {
        memcpy(families, instance->settings.families, sizeof instance->settings.families);
        return instance->settings.family_count;
    }
    uint32_t count = FAMILIES_MAX;
    instance->next.GetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    return count;
}

static void VKAPI_CALL shim_GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice physical,
                                                                   uint32_t *count,
                                                                   VkQueueFamilyProperties *out)
{
    const struct settings *settings = &instance_of(physical)->settings;
    if (!out || *count > settings->family_count)
        *count = settings->family_count;
    for (uint32_t i = 0; out && i < *count; i++)
        out[i] = settings->families[i];
}

static void VKAPI_CALL shim_GetPhysicalDeviceQueueFamilyProperties2(VkPhysicalDevice physical,
                                                                    uint32_t *count,
                                                                    VkQueueFamilyProperties2 *out)
{
    VkQueueFamilyProperties families[FAMILIES_MAX];
    shim_GetPhysicalDeviceQueueFamilyProperties(physical, count, out ? families : NULL);
    for (uint32_t i = 0; out && i < *count; i++)
        out[i].queueFamilyProperties = families[i];
}

static bool extension_is_hidden(const struct settings *settings, const char *name)
{
    if (strstr(name, "_calibrated_timestamps"))
        return settings_have(settings, "no-calibration");
    if (strstr(name, "_host_query_reset"))
        return settings_have(settings, "no-host-reset");
    if (strcmp(name, VK_KHR_SWAPCHAIN_EXTENSION_NAME) == 0)
        return !settings_have(settings, "display");
    /* The window system would signal the driver's semaphores, not the shim's. */
    return strstr(name, "swapchain") || strstr(name, "present");
}

static VkResult VKAPI_CALL shim_EnumerateDeviceExtensionProperties(VkPhysicalDevice physical,
                                                                   const char *layer,
                                                                   uint32_t *count,
                                                                   VkExtensionProperties *out)
{
    const struct instance *instance = instance_of(physical);
    if (layer && *layer)
        return instance->next.EnumerateDeviceExtensionProperties(physical, layer, count, out);

    uint32_t total = EXTENSIONS_MAX - 4;
    VkExtensionProperties *all = shim_allocate(EXTENSIONS_MAX * sizeof *all);
    instance->next.EnumerateDeviceExtensionProperties(physical, NULL, &total, all);
    if (settings_have(&instance->settings, "counters"))
        all[total++] = (VkExtensionProperties){PERFORMANCE_QUERY, 1};
    if (settings_have(&instance->settings, "venus"))
        all[total++] = (VkExtensionProperties){"VK_KHR_maintenance7", 1};
    if (settings_have(&instance->settings, "two-heaps"))
        all[total++] = (VkExtensionProperties){VK_EXT_MEMORY_BUDGET_EXTENSION_NAME, 1};
    if (settings_have(&instance->settings, "render-node"))
        all[total++] = (VkExtensionProperties){VK_EXT_PHYSICAL_DEVICE_DRM_EXTENSION_NAME, 1};

    uint32_t shown = 0;
    for (uint32_t i = 0; i < total; i++) {
        if (extension_is_hidden(&instance->settings, all[i].extensionName))
            continue;
        if (out && shown < *count)
            out[shown] = all[i];
        shown++;
    }
    free(all);
    if (out && *count < shown)
        return VK_INCOMPLETE;
    *count = shown;
    return VK_SUCCESS;
}

/* All physical devices form one group. A test gets two by listing the driver's manifest twice. */
static VkResult VKAPI_CALL shim_EnumeratePhysicalDeviceGroups(VkInstance handle, uint32_t *count,
                                                              VkPhysicalDeviceGroupProperties *out)
{
    VkPhysicalDeviceGroupProperties groups[2] = {
        {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GROUP_PROPERTIES},
        {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GROUP_PROPERTIES},
    };
    uint32_t total = COUNT_OF(groups);
    instance_of(handle)->next.EnumeratePhysicalDeviceGroups(handle, &total, groups);
    if (out && *count == 0)
        return VK_INCOMPLETE;
    *count = 1;
    for (uint32_t i = 0; out && i < total; i++) {
        out->physicalDevices[i] = groups[i].physicalDevices[0];
        out->physicalDeviceCount = total;
        out->subsetAllocation = VK_FALSE;
    }
    return VK_SUCCESS;
}

static bool asks_too_much(const struct settings *settings, const VkPhysicalDeviceFeatures2 *chain,
                          const VkDeviceCreateInfo *info)
{
    for (size_t i = 0; i < COUNT_OF(features); i++) {
        const VkBool32 *value = feature_find(&features[i], settings, chain);
        if (value && *value && !features[i].value) {
            violation("not-offered", "a feature was enabled despite %s", features[i].trait);
            return true;
        }
    }
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        if (extension_is_hidden(settings, info->ppEnabledExtensionNames[i])) {
            violation("not-offered", "%s was enabled", info->ppEnabledExtensionNames[i]);
            return true;
        }
    }
    return chain->features.pipelineStatisticsQuery && settings_have(settings, "refuses-statistics");
}

VkResult physical_create_device(VkPhysicalDevice physical, PFN_vkCreateDevice create,
                                const VkDeviceCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    const struct settings *settings = &instance_of(physical)->settings;
    if (!settings->simulated)
        return create(physical, info, allocator, handle);

    /* Merge pEnabledFeatures and VkPhysicalDeviceFeatures2 into one chain. */
    VkPhysicalDeviceFeatures2 head = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                      .pNext = (void *)info->pNext};
    VkPhysicalDeviceFeatures2 *chained = chain_find(info->pNext, head.sType);
    if (chained || info->pEnabledFeatures)
        head.features = chained ? chained->features : *info->pEnabledFeatures;
    if (asks_too_much(settings, &head, info))
        return VK_ERROR_FEATURE_NOT_PRESENT;

    const float priority = 1;
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueCount = 1,
                                     .pQueuePriorities = &priority};
    VkDeviceCreateInfo plain = *info;
    plain.pNext = chained ? info->pNext : &head;
    plain.pEnabledFeatures = NULL;
    plain.queueCreateInfoCount = 1;
    plain.pQueueCreateInfos = &queue;

    /* Added features are switched off in place and restored: the scenes' chains are writable. The
     * loader itself keeps extensions from a driver that lacks them. */
    VkBool32 *cleared[COUNT_OF(features)];
    size_t cleared_count = 0;
    for (size_t i = 0; i < COUNT_OF(features); i++) {
        VkBool32 *value = feature_find(&features[i], settings, plain.pNext);
        if (value && *value) {
            *value = VK_FALSE;
            cleared[cleared_count++] = value;
        }
    }
    VkResult result = create(physical, &plain, allocator, handle);
    while (cleared_count > 0)
        *cleared[--cleared_count] = VK_TRUE;
    return result;
}

const struct hook physical_hooks[] = {
    HOOK(GetPhysicalDeviceFeatures, HOOK_SIMULATED),
    HOOK(GetPhysicalDeviceFeatures2, HOOK_SIMULATED),
    HOOK(GetPhysicalDeviceProperties, HOOK_SIMULATED),
    HOOK(GetPhysicalDeviceProperties2, HOOK_SIMULATED),
    HOOK(GetPhysicalDeviceQueueFamilyProperties, HOOK_SIMULATED),
    HOOK(GetPhysicalDeviceQueueFamilyProperties2, HOOK_SIMULATED),
    HOOK(EnumerateDeviceExtensionProperties, HOOK_SIMULATED),
    HOOK(EnumeratePhysicalDeviceGroups, "device-group"),
    {0},
};
