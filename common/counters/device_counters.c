#include "common/counters/device_counters.h"

#include <math.h>
#include <string.h>

#include "common/util/memory.h"

bool device_has_extension(const struct physical_functions *vk, VkPhysicalDevice physical_device,
                          const char *name)
{
    uint32_t count = 0;
    if (vk->get_extensions(physical_device, NULL, &count, NULL) != VK_SUCCESS)
        return false;
    VkExtensionProperties *list = memory_alloc(count, sizeof(*list));
    if (!list || vk->get_extensions(physical_device, NULL, &count, list) < VK_SUCCESS)
        count = 0;
    bool found = false;
    for (uint32_t i = 0; i < count && !found; i++)
        found = strcmp(list[i].extensionName, name) == 0;
    memory_free(list);
    return found;
}

int device_render_node(const struct physical_functions *vk, VkPhysicalDevice physical_device)
{
    if (!vk->get_properties2 ||
        !device_has_extension(vk, physical_device, VK_EXT_PHYSICAL_DEVICE_DRM_EXTENSION_NAME))
        return -1;
    VkPhysicalDeviceDrmPropertiesEXT drm = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRM_PROPERTIES_EXT};
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &drm};
    vk->get_properties2(physical_device, &properties);
    return drm.hasRender ? (int)drm.renderMinor : -1;
}

/* Whether the device knows the features for buffer addresses and 64-bit atomics. */
static bool knows_shader_features(const struct physical_functions *vk,
                                  VkPhysicalDevice physical_device)
{
    VkPhysicalDeviceProperties properties;
    vk->get_properties(physical_device, &properties);
    return (vk->api_version >= VK_API_VERSION_1_2 && properties.apiVersion >= VK_API_VERSION_1_2) ||
           (device_has_extension(vk, physical_device,
                                 VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME) &&
            device_has_extension(vk, physical_device, VK_KHR_SHADER_ATOMIC_INT64_EXTENSION_NAME));
}

struct counter_features device_counters_supported(const struct physical_functions *vk,
                                                  VkPhysicalDevice physical_device)
{
    VkPhysicalDeviceFeatures core;
    vk->get_features(physical_device, &core);
    struct counter_features features = {
        .statistics = core.pipelineStatisticsQuery,
        .precise_occlusion = core.occlusionQueryPrecise,
    };

    if (!vk->get_features2)
        return features;

    VkPhysicalDeviceFeatures2 chain = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    if (device_has_extension(vk, physical_device, VK_EXT_MESH_SHADER_EXTENSION_NAME)) {
        VkPhysicalDeviceMeshShaderFeaturesEXT mesh = {
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT};
        chain.pNext = &mesh;
        vk->get_features2(physical_device, &chain);
        features.mesh_queries = mesh.meshShaderQueries;
    }
    if (device_has_extension(vk, physical_device, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME)) {
        VkPhysicalDevicePerformanceQueryFeaturesKHR performance = {
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR};
        chain.pNext = &performance;
        vk->get_features2(physical_device, &chain);
        features.hardware = performance.performanceCounterQueryPools;
    }
    if (core.shaderInt64 && core.fragmentStoresAndAtomics && core.vertexPipelineStoresAndAtomics &&
        knows_shader_features(vk, physical_device)) {
        VkPhysicalDeviceShaderAtomicInt64Features atomics = {
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_INT64_FEATURES};
        VkPhysicalDeviceBufferDeviceAddressFeatures addresses = {
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES,
            .pNext = &atomics};
        chain.pNext = &addresses;
        vk->get_features2(physical_device, &chain);
        features.shaders = addresses.bufferDeviceAddress && atomics.shaderBufferInt64Atomics;
    }
    return features;
}

/* VUID-vkCmdBeginQuery-queryType-00803, -00804 and -00805. */
static uint32_t builtins_of(VkQueueFlags flags, struct counter_features features)
{
    uint32_t builtins = 0;
    if (flags & VK_QUEUE_GRAPHICS_BIT) {
        if (features.statistics)
            builtins |= BUILTIN_GRAPHICS | (features.mesh_queries ? BUILTIN_MESH : 0);
        if (features.precise_occlusion)
            builtins |= BUILTIN_OCCLUSION;
    }
    if ((flags & VK_QUEUE_COMPUTE_BIT) && features.statistics)
        builtins |= BUILTIN_COMPUTE;
    return builtins;
}

/* If the driver fails to list its counters, the family has none. False when memory runs out. */
static bool
list_hardware(PFN_vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR enumerate,
              VkPhysicalDevice physical_device, uint32_t index, struct family_description *family)
{
    /* VUID-vkCmdBeginQuery-commandBuffer-cmdpool: a transfer-only family cannot begin queries. */
    if (!(family->flags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)))
        return true;
    uint32_t count = 0;
    if (enumerate(physical_device, index, &count, NULL, NULL) != VK_SUCCESS || count == 0)
        return true;
    family->hardware = memory_alloc(count, sizeof(*family->hardware));
    family->hardware_descriptions = memory_alloc(count, sizeof(*family->hardware_descriptions));
    if (!family->hardware || !family->hardware_descriptions)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        family->hardware[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_KHR;
        family->hardware_descriptions[i].sType =
            VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_DESCRIPTION_KHR;
    }
    if (enumerate(physical_device, index, &count, family->hardware,
                  family->hardware_descriptions) >= VK_SUCCESS)
        family->hardware_count = count;
    return true;
}

static bool fits_one_pass(void *context, uint32_t family, const uint32_t *indices, uint32_t count)
{
    const struct device_counters *counters = context;
    const VkQueryPoolPerformanceCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR,
        .queueFamilyIndex = family,
        .counterIndexCount = count,
        .pCounterIndices = indices,
    };
    uint32_t passes = 0;
    counters->get_passes(counters->physical_device, &info, &passes);
    return passes == 1;
}

bool device_has_timestamp_period(const VkPhysicalDeviceProperties *properties)
{
    return isfinite(properties->limits.timestampPeriod) && properties->limits.timestampPeriod > 0;
}

bool device_counters_init(struct device_counters *counters, const struct physical_functions *vk,
                          VkPhysicalDevice physical_device, struct counter_features features)
{
    *counters =
        (struct device_counters){.physical_device = physical_device, .get_passes = vk->get_passes};

    VkQueueFamilyProperties properties[CATALOG_FAMILIES_MAX];
    uint32_t count = CATALOG_FAMILIES_MAX;
    vk->get_families(physical_device, &count, properties);
    struct family_description *families = memory_alloc(count, sizeof(*families));
    if (!families)
        return false;
    counters->description = (struct device_description){count, families, fits_one_pass, counters};

    VkPhysicalDeviceProperties device;
    vk->get_properties(physical_device, &device);
    for (uint32_t i = 0; i < count; i++) {
        families[i].flags = properties[i].queueFlags;
        families[i].timestamps =
            properties[i].timestampValidBits != 0 && device_has_timestamp_period(&device);
        families[i].builtins = builtins_of(families[i].flags, features);
        families[i].shaders = features.shaders &&
                              (families[i].flags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT));
        if (features.hardware && vk->get_counters && vk->get_passes &&
            !list_hardware(vk->get_counters, physical_device, i, &families[i])) {
            device_counters_finish(counters);
            return false;
        }
    }
    return true;
}

void device_counters_finish(struct device_counters *counters)
{
    for (uint32_t i = 0; i < counters->description.family_count; i++) {
        memory_free(counters->description.families[i].hardware);
        memory_free(counters->description.families[i].hardware_descriptions);
    }
    memory_free(counters->description.families);
    *counters = (struct device_counters){0};
}

uint64_t device_counters_value(const struct counter *counter,
                               const VkPerformanceCounterResultKHR *result)
{
    switch (counter->storage) {
    case VK_PERFORMANCE_COUNTER_STORAGE_INT32_KHR:
        return (uint64_t)(int64_t)result->int32;
    case VK_PERFORMANCE_COUNTER_STORAGE_UINT32_KHR:
        return result->uint32;
    case VK_PERFORMANCE_COUNTER_STORAGE_FLOAT32_KHR:
        return (VkPerformanceCounterResultKHR){.float64 = result->float32}.uint64;
    default:
        return result->uint64;
    }
}
