/* Hooks for instances and physical devices. */
#include <stdio.h>
#include <string.h>

#include "common/counters/selection.h"
#include "common/util/memory.h"
#include "common/util/run_note.h"
#include "layer/device/chain.h"
#include "layer/device/instance.h"
#include "layer/device/windows.h"
#include "layer/hooks/hooks.h"
#include "layer/hooks/layer_settings.h"

static void load_functions(struct instance *instance, bool has_properties2)
{
    PFN_vkGetInstanceProcAddr get = instance->get_address;
    VkInstance handle = instance->handle;
#define LOAD(member, name) (instance->member = (__typeof__(instance->member))get(handle, name))
    LOAD(destroy, "vkDestroyInstance");
    LOAD(destroy_surface, "vkDestroySurfaceKHR");
    LOAD(get_tools, "vkGetPhysicalDeviceToolProperties");
    LOAD(get_tools_ext, "vkGetPhysicalDeviceToolPropertiesEXT");
    LOAD(get_features2_core, "vkGetPhysicalDeviceFeatures2");
#undef LOAD
    physical_functions_load(&instance->physical, get, handle, instance->api_version,
                            has_properties2);
    for (size_t i = 0; i < known_command_count; i++) {
        const struct known_command *command = &known_commands[i];
        if (!strstr(command->name, "DebugUtils"))
            continue;
        PFN_vkVoidFunction function = get(handle, command->name);
        memcpy((char *)&instance->debug_utils + command->offset, &function, sizeof(function));
    }
}

static VkLayerInstanceCreateInfo *find_link(const void *chain)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO;
    const VkLayerInstanceCreateInfo *link = chain_find(chain, type);
    while (link && link->function != VK_LAYER_LINK_INFO)
        link = chain_find(link->pNext, type);
    return (VkLayerInstanceCreateInfo *)link;
}

/*
 * Host query reset and calibrated timestamps need VK_KHR_get_physical_device_properties2, so it is
 * added to a Vulkan 1.0 instance where it exists.
 */
static VkResult create_below(struct instance *instance, const VkInstanceCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkInstance *handle)
{
    VkLayerInstanceCreateInfo *link = find_link(info->pNext);
    if (!link)
        return VK_ERROR_INITIALIZATION_FAILED;
    VkLayerInstanceLink *below = link->u.pLayerInfo->pNext;
    instance->get_address = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    instance->get_physical_address = link->u.pLayerInfo->pfnNextGetPhysicalDeviceProcAddr;
    PFN_vkCreateInstance create =
        (PFN_vkCreateInstance)instance->get_address(NULL, "vkCreateInstance");

    const char *extension = VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME;
    bool has_properties2 =
        extension_is_listed(info->ppEnabledExtensionNames, info->enabledExtensionCount, extension);
    struct arena arena = {0};
    VkInstanceCreateInfo extended = *info;
    extended.ppEnabledExtensionNames =
        has_properties2 || instance->api_version >= VK_API_VERSION_1_1
            ? NULL
            : extension_list_add(&arena, info->ppEnabledExtensionNames,
                                 extended.enabledExtensionCount++, extension);
    VkResult result = VK_ERROR_EXTENSION_NOT_PRESENT;
    if (extended.ppEnabledExtensionNames) {
        link->u.pLayerInfo = below;
        result = create(&extended, allocator, handle);
        has_properties2 = result == VK_SUCCESS;
    }
    if (result == VK_ERROR_EXTENSION_NOT_PRESENT) {
        link->u.pLayerInfo = below;
        result = create(info, allocator, handle);
    }
    arena_finish(&arena);
    if (result == VK_SUCCESS) {
        instance->handle = *handle;
        load_functions(instance, has_properties2);
    }
    return result;
}

/*
 * A validation layer that is older than VK_EXT_layer_settings reports its struct as an error
 * (VUID-VkInstanceCreateInfo-pNext-pNext), so the layers below do not get the one that
 * vktally_instance_create() puts first. Only the loader's structs lead to it, and a layer may write
 * to those.
 */
static VkResult create_without_settings(struct instance *instance, VkInstanceCreateInfo *info,
                                        const VkAllocationCallbacks *allocator, VkInstance *handle)
{
    VkBaseOutStructure *last = (VkBaseOutStructure *)info;
    while (last->pNext && last->pNext->sType == VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
        last = last->pNext;
    VkBaseOutStructure *program_chain = last->pNext;
    last->pNext = (VkBaseOutStructure *)layer_settings_skip(program_chain);
    VkResult result = create_below(instance, info, allocator, handle);
    last->pNext = program_chain;
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL hook_create_instance(const VkInstanceCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkInstance *handle)
{
    struct instance *instance = memory_alloc_or_reserve(1, sizeof(*instance));
    if (!instance)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    const VkApplicationInfo *application = info->pApplicationInfo;
    instance->api_version =
        application && application->apiVersion ? application->apiVersion : VK_API_VERSION_1_0;
    layer_settings_load(&instance->settings, info->pNext);
    const struct settings *settings = &instance->settings;
    instance->counts_shaders = selection_asks_for_shaders(settings->counters, settings->define);
    instance->keeps_code = instance->counts_shaders || settings->shaders == SHADERS_CODE;

    /* Device addresses and subgroup operations need Vulkan 1.1. */
    VkInstanceCreateInfo given = *info;
    VkApplicationInfo newer = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO};
    if (instance->counts_shaders && instance->api_version < VK_API_VERSION_1_1) {
        newer = application ? *application : newer;
        newer.apiVersion = instance->api_version = VK_API_VERSION_1_1;
        given.pApplicationInfo = &newer;
    }
    VkResult result = create_without_settings(instance, &given, allocator, handle);
    if (result == VK_SUCCESS && !instance_register(instance)) {
        instance->destroy(*handle, allocator);
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    if (result == VK_SUCCESS)
        run_note(RUN_NOTE_INSTANCE, NULL);
    else
        memory_free(instance);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance handle,
                                                   const VkAllocationCallbacks *allocator)
{
    struct instance *instance = handle ? instance_unregister(handle) : NULL;
    if (!instance)
        return;
    instance->destroy(handle, allocator);
    memory_free(instance);
}

static VKAPI_ATTR void VKAPI_CALL destroy_surface(VkInstance handle, VkSurfaceKHR surface,
                                                  const VkAllocationCallbacks *allocator)
{
    windows_close(surface);
    instance_find(handle)->destroy_surface(handle, surface, allocator);
}

static VKAPI_ATTR void VKAPI_CALL get_features2(VkPhysicalDevice physical_device,
                                                VkPhysicalDeviceFeatures2 *features)
{
    const struct instance *instance = instance_find(physical_device);
    (instance->physical.get_features2 ? instance->physical.get_features2
                                      : instance->get_features2_core)(physical_device, features);
    struct chained_uint32 *boundary = (struct chained_uint32 *)chain_find(
        features->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAME_BOUNDARY_FEATURES_EXT);
    if (boundary)
        boundary->value = VK_TRUE;
}

static VkResult list_tools(PFN_vkGetPhysicalDeviceToolProperties next,
                           VkPhysicalDevice physical_device, uint32_t *count,
                           VkPhysicalDeviceToolProperties *tools)
{
    if (tools && *count == 0)
        return VK_INCOMPLETE;
    if (tools) {
        *tools = (VkPhysicalDeviceToolProperties){
            .sType = tools->sType,
            .pNext = tools->pNext,
            .name = "vktally",
            .version = VKTALLY_VERSION,
            .purposes = VK_TOOL_PURPOSE_PROFILING_BIT | VK_TOOL_PURPOSE_DEBUG_MARKERS_BIT_EXT,
            .description = "GPU profiler: times, pipeline statistics and hardware counters",
        };
        snprintf(tools->layer, sizeof(tools->layer), "%s%s", SETTINGS_LAYER_NAME,
                 sizeof(void *) == 4 ? "_32" : "");
    }
    /* If our entry fills the array, the next layer is only asked for its count, to decide on
     * VK_INCOMPLETE. */
    uint32_t room = tools ? *count - 1 : 0;
    uint32_t others = room;
    VkResult result = next ? next(physical_device, &others, room ? tools + 1 : NULL) : VK_SUCCESS;
    if (!next || result < VK_SUCCESS)
        others = 0;
    *count = 1 + (tools && !room ? 0 : others);
    return result == VK_INCOMPLETE || (tools && others > room) ? VK_INCOMPLETE : VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL get_tools(VkPhysicalDevice physical_device, uint32_t *count,
                                                VkPhysicalDeviceToolProperties *tools)
{
    return list_tools(instance_find(physical_device)->get_tools, physical_device, count, tools);
}

static VKAPI_ATTR VkResult VKAPI_CALL get_tools_ext(VkPhysicalDevice physical_device,
                                                    uint32_t *count,
                                                    VkPhysicalDeviceToolProperties *tools)
{
    return list_tools(instance_find(physical_device)->get_tools_ext, physical_device, count, tools);
}

const struct hook instance_hooks[] = {
    HOOK("vkDestroyInstance", destroy_instance),
    HOOK("vkDestroySurfaceKHR", destroy_surface),
    HOOK("vkGetPhysicalDeviceFeatures2", get_features2),
    HOOK("vkGetPhysicalDeviceFeatures2KHR", get_features2),
    HOOK("vkGetPhysicalDeviceToolProperties", get_tools),
    HOOK("vkGetPhysicalDeviceToolPropertiesEXT", get_tools_ext),
    {0},
};
