/* Counts the shaders and pipelines that reach the driver, and lets their creation fail. */
#include "shim.h"

#include <string.h>

static VkResult VKAPI_CALL shim_CreateShaderModule(VkDevice handle,
                                                   const VkShaderModuleCreateInfo *info,
                                                   const VkAllocationCallbacks *allocator,
                                                   VkShaderModule *module)
{
    struct device *device = device_of(handle);
    pthread_mutex_lock(&shim_lock);
    for (size_t i = 0; i < info->codeSize / sizeof(uint32_t); i++)
        device->totals.module_sum += info->pCode[i];
    pthread_mutex_unlock(&shim_lock);
    return device->next.CreateShaderModule(handle, info, allocator, module);
}

static VkResult VKAPI_CALL shim_CreateComputePipelines(VkDevice handle, VkPipelineCache cache,
                                                       uint32_t count,
                                                       const VkComputePipelineCreateInfo *infos,
                                                       const VkAllocationCallbacks *allocator,
                                                       VkPipeline *pipelines)
{
    struct device *device = device_of(handle);
    stall_if_asked(device);
    /* Only by name: the scenes that use `resources` do not expect their pipelines to fail. */
    if (strcmp(device->settings.fail_name, "resources") != 0 &&
        should_inject_fault(device, "vkCreateComputePipelines")) {
        for (uint32_t i = 0; i < count; i++)
            pipelines[i] = VK_NULL_HANDLE;
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    pthread_mutex_lock(&shim_lock);
    device->totals.compute_pipelines += count;
    device->totals.cached_pipelines += cache ? count : 0;
    pthread_mutex_unlock(&shim_lock);
    return device->next.CreateComputePipelines(handle, cache, count, infos, allocator, pipelines);
}

uint64_t shader_features_enabled(const VkDeviceCreateInfo *info)
{
    const VkPhysicalDeviceFeatures2 *chained =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    const VkPhysicalDeviceFeatures *core = chained ? &chained->features : info->pEnabledFeatures;
    const VkPhysicalDeviceVulkan12Features *newer =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    const VkPhysicalDeviceBufferDeviceAddressFeatures *address =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES);
    const VkPhysicalDeviceShaderAtomicInt64Features *atomics =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_INT64_FEATURES);
    uint64_t count = 0;
    if (core)
        count += core->shaderInt64 + core->fragmentStoresAndAtomics +
                 core->vertexPipelineStoresAndAtomics;
    if (newer)
        count += newer->bufferDeviceAddress + newer->shaderBufferInt64Atomics;
    return count + (address && address->bufferDeviceAddress) +
           (atomics && atomics->shaderBufferInt64Atomics);
}

const struct hook shader_hooks[] = {
    HOOK(CreateShaderModule, NULL),
    HOOK(CreateComputePipelines, NULL),
    {0},
};
