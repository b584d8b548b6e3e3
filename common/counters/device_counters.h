/*
 * Asks a physical device what it can count. Both the layer and the tool use this module, so it
 * links to no loader, and calls Vulkan only through the functions that it is given.
 */
#pragma once

#include "common/counters/catalog.h"
#include "common/counters/physical_functions.h"

/* The features that a physical device supports, or that a logical device was created with. */
struct counter_features {
    bool statistics;        /* pipelineStatisticsQuery */
    bool precise_occlusion; /* occlusionQueryPrecise */
    bool mesh_queries;      /* meshShaderQueries */
    bool hardware;          /* VK_KHR_performance_query with performanceCounterQueryPools */
    /* bufferDeviceAddress, shaderInt64, shaderBufferInt64Atomics, fragmentStoresAndAtomics and
     * vertexPipelineStoresAndAtomics */
    bool shaders;
};

struct device_counters {
    /* For catalog_create(). The owner may first remove the counters that it will not sample. */
    struct device_description description;
    VkPhysicalDevice physical_device;
    PFN_vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR get_passes;
};

/*
 * The features that the device supports. Mesh queries,
 * hardware counters and shader counters need Vulkan 1.1 or VK_KHR_get_physical_device_properties2
 * on the instance.
 */
struct counter_features device_counters_supported(const struct physical_functions *vk,
                                                  VkPhysicalDevice physical_device);

/*
 * Describes what the device can count when `features` are enabled. Do not move the object while a
 * catalog made from it is in use. When memory runs out, returns false and leaves nothing to finish.
 */
bool device_counters_init(struct device_counters *counters, const struct physical_functions *vk,
                          VkPhysicalDevice physical_device, struct counter_features features);
void device_counters_finish(struct device_counters *counters);

/* Converts the driver's result for a hardware counter to the 64 bits that a segment stores. */
uint64_t device_counters_value(const struct counter *counter,
                               const VkPerformanceCounterResultKHR *result);

/* Whether `timestampPeriod` can turn ticks into times. If not, no queue family has timestamps. */
bool device_has_timestamp_period(const VkPhysicalDeviceProperties *properties);
bool device_has_extension(const struct physical_functions *vk, VkPhysicalDevice physical_device,
                          const char *name);
/* For gpu_clocks_init(): the number of the device's DRM render node, or -1 if it reports none. */
int device_render_node(const struct physical_functions *vk, VkPhysicalDevice physical_device);
