/* The layer's one exported symbol, and the look-up of its hooks. */
#include <stdlib.h>
#include <string.h>

#include "common/util/memory.h"
#include "layer/api/api.h"
#include "layer/device/device.h"
#include "layer/hooks/hooks.h"
#include "layer/hooks/unknown.h"

static PFN_vkVoidFunction find_in(const struct hook *hooks, const char *name)
{
    while (hooks->name && strcmp(hooks->name, name) != 0)
        hooks++;
    return hooks->function;
}

static int compare_command(const void *name, const void *command)
{
    return strcmp(name, ((const struct known_command *)command)->name);
}

static const struct known_command *find_known(const char *name)
{
    return bsearch(name, known_commands, known_command_count, sizeof(known_commands[0]),
                   compare_command);
}

static PFN_vkVoidFunction find_device_hook(const char *name)
{
    const struct hook *const tables[] = {device_hooks,   command_buffer_hooks, object_hooks,
                                         pipeline_hooks, queue_hooks,          resource_hooks,
                                         wait_hooks,     memory_hooks,         host_copy_hooks};
    const struct known_command *known = find_known(name);
    PFN_vkVoidFunction hook = known ? known->hook : NULL;
    for (size_t i = 0; known && !hook && i < ARRAY_LENGTH(tables); i++)
        hook = find_in(tables[i], name);
    return hook;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_address(VkDevice handle,
                                                                   const char *name)
{
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_device_address;
    struct device *device = handle ? device_find(handle) : NULL;
    if (!device || features_hide_command(&device->features, name))
        return NULL;
    if (api_find_entry_point(name))
        return api_find_entry_point(name);
    /* A command that the next layer does not offer must stay NULL, even if we have a hook for
     * it. */
    PFN_vkVoidFunction next = device->get_address(handle, name);
    if (!next)
        return NULL;
    if (!find_known(name))
        return unknown_wrap(device, name, next);
    PFN_vkVoidFunction hook = find_device_hook(name);
    return hook ? hook : next;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_physical_address(VkInstance handle,
                                                                     const char *name)
{
    const struct instance *instance = instance_find(handle);
    if (strncmp(name, "vkGetPhysicalDeviceToolProperties", 33) == 0)
        return find_in(instance_hooks, name);
    return instance && instance->get_physical_address ? instance->get_physical_address(handle, name)
                                                      : NULL;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_address(VkInstance handle,
                                                                     const char *name)
{
    static const struct hook always[] = {
        HOOK("vkGetInstanceProcAddr", get_instance_address),
        HOOK("vkGetDeviceProcAddr", get_device_address),
        HOOK("vk_layerGetPhysicalDeviceProcAddr", get_physical_address),
        HOOK("vkCreateInstance", hook_create_instance),
        HOOK("vkCreateDevice", hook_create_device),
        {0},
    };
    PFN_vkVoidFunction hook = find_in(always, name);
    const struct instance *instance = handle && !hook ? instance_find(handle) : NULL;
    if (!instance)
        return hook;
    PFN_vkVoidFunction next = instance->get_address(handle, name);
    if (!next)
        return NULL;
    /* Device hooks are returned here too, because the loader looks up the label commands of
     * VK_EXT_debug_utils through the instance. */
    hook = find_in(instance_hooks, name);
    if (!hook)
        hook = find_device_hook(name);
    return hook ? hook : next;
}

__attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    if (pVersionStruct->sType != LAYER_NEGOTIATE_INTERFACE_STRUCT ||
        pVersionStruct->loaderLayerInterfaceVersion < 2)
        return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = get_instance_address;
    pVersionStruct->pfnGetDeviceProcAddr = get_device_address;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = get_physical_address;
    return VK_SUCCESS;
}
