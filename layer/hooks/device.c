/* Hooks that create and destroy a device. */
#include <string.h>

#include "common/util/run_note.h"
#include "layer/device/chain.h"
#include "layer/hooks/hooked_device.h"
#include "layer/hooks/hooks.h"
#include "layer/record/forwarding.h"

static VkLayerDeviceCreateInfo *find_loader_info(const void *chain, VkLayerFunction function)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
    const VkLayerDeviceCreateInfo *info = chain_find(chain, type);
    while (info && info->function != function)
        info = chain_find(info->pNext, type);
    return (VkLayerDeviceCreateInfo *)info;
}

/*
 * Creates the device with the features that the layer adds. If that fails, tries again with only
 * those of the program.
 */
static VkResult create_below(struct device *device, const VkDeviceCreateInfo *asked,
                             const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    VkLayerDeviceCreateInfo *link = find_loader_info(asked->pNext, VK_LAYER_LINK_INFO);
    if (!link)
        return VK_ERROR_INITIALIZATION_FAILED;
    const VkLayerDeviceLink *ours = link->u.pLayerInfo;
    device->get_address = ours->pfnNextGetDeviceProcAddr;
    /* This comes from the device's own chain, whose end the loader answers for this name. */
    PFN_vkCreateDevice create = (PFN_vkCreateDevice)ours->pfnNextGetInstanceProcAddr(
        device->instance->handle, "vkCreateDevice");

    VkResult result = VK_ERROR_INITIALIZATION_FAILED;
    for (int attempt = 0; attempt < 2 && result != VK_SUCCESS; attempt++) {
        /* The layers below advance the link even when they fail, so set it for each attempt. */
        link->u.pLayerInfo = ours->pNext;
        VkDeviceCreateInfo info = *asked;
        struct arena arena = {.from_reserve = true};
        features_read(&device->features, device->instance, device->physical_device, &info, &arena);
        if (!device->features.several_gpus)
            features_add(&device->features, device->instance, device->physical_device, &info,
                         &arena, attempt == 0);
        result = create(device->physical_device, &info, allocator, handle);
        arena_finish(&arena);
        if (attempt == 1 && result == VK_SUCCESS)
            log_warn("the device refused the features for counting; some counters will be absent");
    }
    return result;
}

static void load_functions(struct device *device)
{
    const struct instance *instance = device->instance;
    for (size_t i = 0; i < known_command_count; i++) {
        const struct known_command *command = &known_commands[i];
        PFN_vkVoidFunction function = device->get_address(device->handle, command->name);
        /* VK_EXT_debug_utils is an instance extension, and some layers and loaders do not return
         * its commands from vkGetDeviceProcAddr. */
        if (!function)
            memcpy(&function, (const char *)&instance->debug_utils + command->offset,
                   sizeof(function));
        memcpy((char *)&device->vk + command->offset, &function, sizeof(function));
    }
    features_load(&device->features, device->get_address, device->handle);
}

static void destroy(struct device *device, const VkAllocationCallbacks *allocator)
{
    forwarding_remove_device(device);
    hooked_device_finish(hooked_device_of(device));
    device->vk.DestroyDevice(device->handle, allocator);
    memory_free(hooked_device_of(device));
}

VKAPI_ATTR VkResult VKAPI_CALL hook_create_device(VkPhysicalDevice physical_device,
                                                  const VkDeviceCreateInfo *info,
                                                  const VkAllocationCallbacks *allocator,
                                                  VkDevice *handle)
{
    struct hooked_device *hooked = memory_alloc_or_reserve(1, sizeof(*hooked));
    if (!hooked)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    struct device *device = &hooked->device;
    device->physical_device = physical_device;
    device->instance = instance_find(physical_device);
    device->settings = &device->instance->settings;
    const VkLayerDeviceCreateInfo *callback =
        find_loader_info(info->pNext, VK_LOADER_DATA_CALLBACK);
    device->set_loader_data = callback ? callback->u.pfnSetDeviceLoaderData : NULL;

    VkResult result = create_below(device, info, allocator, handle);
    if (result != VK_SUCCESS) {
        memory_free(hooked);
        return result;
    }
    device->handle = *handle;
    load_functions(device);
    forwarding_add_device(device);
    if (!hooked_device_init(hooked, info) || !device_register(device)) {
        destroy(device, allocator);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    run_note(RUN_NOTE_DEVICE, NULL);
    if (!device->settings->output[0])
        run_note(RUN_NOTE_NO_OUTPUT, NULL);
    if (device->passive)
        run_note(RUN_NOTE_PROBLEM, "the layer could not profile the device");
    return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle,
                                                 const VkAllocationCallbacks *allocator)
{
    struct device *device = handle ? device_unregister(handle) : NULL;
    if (device)
        destroy(device, allocator);
}

const struct hook device_hooks[] = {
    HOOK("vkDestroyDevice", destroy_device),
    {0},
};
