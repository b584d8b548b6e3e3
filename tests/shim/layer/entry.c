/* What the loader calls: negotiation, the look-up of commands, instances and devices. */
#include "shim.h"

#include <stdio.h>
#include <string.h>

static PFN_vkVoidFunction VKAPI_CALL shim_GetInstanceProcAddr(VkInstance handle, const char *name);
static PFN_vkVoidFunction VKAPI_CALL shim_GetDeviceProcAddr(VkDevice handle, const char *name);

/* The instance's and the device's link structs agree in their first three members. */
static void *find_link(const void *chain, VkStructureType type)
{
    VkLayerInstanceCreateInfo *link = chain_find(chain, type);
    while (link->function != VK_LAYER_LINK_INFO)
        link = chain_find(link->pNext, type);
    return link;
}

static VkResult VKAPI_CALL shim_CreateInstance(const VkInstanceCreateInfo *info,
                                               const VkAllocationCallbacks *allocator,
                                               VkInstance *handle)
{
    VkLayerInstanceCreateInfo *link =
        find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    PFN_vkGetInstanceProcAddr lookup = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    PFN_vkCreateInstance create = (PFN_vkCreateInstance)lookup(NULL, "vkCreateInstance");
    VkResult result = create(info, allocator, handle);
    if (result != VK_SUCCESS)
        return result;

    struct instance *instance =
        object_create(NULL, VK_OBJECT_TYPE_INSTANCE, *(uintptr_t *)*handle, sizeof *instance);
    instance->handle = *handle;
    instance->next_lookup = lookup;
    settings_read(&instance->settings);
#define LOAD_FOR_INSTANCE(name) instance->next.name = (PFN_vk##name)lookup(*handle, "vk" #name);
    INSTANCE_COMMANDS(LOAD_FOR_INSTANCE)
    return VK_SUCCESS;
}

static void VKAPI_CALL shim_DestroyInstance(VkInstance handle,
                                            const VkAllocationCallbacks *allocator)
{
    struct instance *instance = instance_of(handle);
    PFN_vkDestroyInstance destroy = instance->next.DestroyInstance;
    object_destroy(instance);
    destroy(handle, allocator);
}

static PFN_vkVoidFunction load_any_alias(const struct device *device, const char *name)
{
    static const char *const suffixes[] = {"", "KHR", "EXT"};
    PFN_vkVoidFunction function = NULL;
    for (size_t i = 0; i < COUNT_OF(suffixes) && !function; i++) {
        char alias[64];
        snprintf(alias, sizeof alias, "%s%s", name, suffixes[i]);
        function = device->next_lookup(device->handle, alias);
    }
    return function;
}

static void note_features(struct device *device, const void *chain)
{
    const VkDeviceGroupDeviceCreateInfo *group =
        chain_find(chain, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    const VkPhysicalDeviceVulkan12Features *core =
        chain_find(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    const VkPhysicalDeviceHostQueryResetFeatures *reset =
        chain_find(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES);
    const VkPhysicalDevicePerformanceQueryFeaturesKHR *performance =
        chain_find(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR);
    device->is_group = group && group->physicalDeviceCount > 1;
    device->has_host_reset = (core && core->hostQueryReset) || (reset && reset->hostQueryReset);
    device->has_performance_pools = performance && performance->performanceCounterQueryPools;
}

static VkResult VKAPI_CALL shim_CreateDevice(VkPhysicalDevice physical,
                                             const VkDeviceCreateInfo *info,
                                             const VkAllocationCallbacks *allocator,
                                             VkDevice *handle)
{
    VkLayerDeviceCreateInfo *link =
        find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    const VkLayerDeviceLink *next = link->u.pLayerInfo;
    link->u.pLayerInfo = next->pNext;
    PFN_vkCreateDevice create = (PFN_vkCreateDevice)next->pfnNextGetInstanceProcAddr(
        instance_of(physical)->handle, "vkCreateDevice");
    VkResult result = physical_create_device(physical, create, info, allocator, handle);
    if (result != VK_SUCCESS)
        return result;

    struct device *device =
        object_create(NULL, VK_OBJECT_TYPE_DEVICE, *(uintptr_t *)*handle, sizeof *device);
    device->handle = *handle;
    device->next_lookup = next->pfnNextGetDeviceProcAddr;
    settings_read(&device->settings);
#define LOAD_FOR_DEVICE(name) device->next.name = (PFN_vk##name)load_any_alias(device, "vk" #name);
    DEVICE_COMMANDS(LOAD_FOR_DEVICE)
    physical_families(physical, device->families);
    note_features(device, info->pNext);
    device->totals.shader_features = shader_features_enabled(info);
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&device->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    if (device->settings.simulated)
        gpu_create(device, info);
    return VK_SUCCESS;
}

static void VKAPI_CALL shim_DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    PFN_vkDestroyDevice destroy = device->next.DestroyDevice;
    gpu_destroy(device);
    device_report(device);
    pthread_cond_destroy(&device->changed);
    object_destroy(device);
    destroy(handle, allocator);
}

static const struct hook entry_hooks[] = {
    HOOK(GetInstanceProcAddr, NULL), HOOK(DestroyInstance, NULL), HOOK(CreateDevice, NULL),
    HOOK(GetDeviceProcAddr, NULL),   HOOK(DestroyDevice, NULL),   {0},
};

static bool hook_matches(const struct hook *hook, const char *name)
{
    size_t length = strlen(hook->name);
    if (strncmp(name, hook->name, length) != 0)
        return false;
    const char *suffix = name + length;
    return !*suffix || strcmp(suffix, "KHR") == 0 || strcmp(suffix, "EXT") == 0;
}

static PFN_vkVoidFunction choose_function(const struct settings *settings, const char *name,
                                          PFN_vkVoidFunction next)
{
    static const struct hook *const tables[] = {
        entry_hooks, physical_hooks, pool_hooks,    command_hooks, query_hooks,
        queue_hooks, sync_hooks,     memory_hooks,  clock_hooks,   performance_hooks,
        fault_hooks, shader_hooks,   display_hooks, heap_hooks,
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const struct hook *hook = tables[i]; hook->name; hook++) {
            bool needs_trait = hook->condition && *hook->condition;
            if (!hook_matches(hook, name) ||
                (needs_trait && !settings_have(settings, hook->condition)))
                continue;
            if (needs_trait)
                return hook->function;
            if (hook->condition && !settings->simulated)
                return next;
            return next || strstr(name, "SHIM") ? hook->function : NULL;
        }
    }
    return next;
}

static PFN_vkVoidFunction VKAPI_CALL shim_GetInstanceProcAddr(VkInstance handle, const char *name)
{
    if (strcmp(name, "vkCreateInstance") == 0)
        return (PFN_vkVoidFunction)shim_CreateInstance;
    const struct instance *instance = handle ? instance_of(handle) : NULL;
    if (!instance)
        return NULL;
    return choose_function(&instance->settings, name, instance->next_lookup(handle, name));
}

static PFN_vkVoidFunction VKAPI_CALL shim_GetDeviceProcAddr(VkDevice handle, const char *name)
{
    const struct device *device = device_of(handle);
    if (settings_have(&device->settings, "no-calibration") && strstr(name, "Calibrated"))
        return NULL;
    return choose_function(&device->settings, name, device->next_lookup(handle, name));
}

__attribute__((visibility("default"))) VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = shim_GetInstanceProcAddr;
    pVersionStruct->pfnGetDeviceProcAddr = shim_GetDeviceProcAddr;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
