#include "layer/device/device_request.h"

#include "common/util/memory.h"
#include "layer/device/chain.h"

bool device_info_enables(const VkDeviceCreateInfo *info, const char *extension)
{
    return extension_is_listed(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                               extension);
}

const VkPhysicalDeviceFeatures *device_info_core_features(const VkDeviceCreateInfo *info)
{
    static const VkPhysicalDeviceFeatures none;
    const VkPhysicalDeviceFeatures2 *chained =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    return chained ? &chained->features : info->pEnabledFeatures ? info->pEnabledFeatures : &none;
}

uint32_t request_version(const struct device_request *request)
{
    VkPhysicalDeviceProperties properties;
    request->instance->get_properties(request->physical_device, &properties);
    uint32_t asked = request->instance->api_version;
    return asked < properties.apiVersion ? asked : properties.apiVersion;
}

bool request_add_extension(const struct device_request *request, const char *extension,
                           const char *const *commands)
{
    VkDeviceCreateInfo *info = request->info;
    if (device_info_enables(info, extension))
        return true;
    /* Every extension that the layer adds requires vkGetPhysicalDeviceFeatures2
     * (VUID-vkCreateDevice-ppEnabledExtensionNames-01387). */
    if (!request->instance->get_features2 ||
        !instance_offers_extension(request->instance, request->physical_device, extension))
        return false;
    const char **names = extension_list_add(request->arena, info->ppEnabledExtensionNames,
                                            info->enabledExtensionCount, extension);
    if (!names)
        return false;
    info->ppEnabledExtensionNames = names;
    info->enabledExtensionCount++;
    for (; *commands && request->hidden->count < ARRAY_LENGTH(request->hidden->names); commands++)
        request->hidden->names[request->hidden->count++] = *commands;
    return true;
}

/* A chain may hold only one of the feature's two structs (VUID-VkDeviceCreateInfo-pNext-02830). */
static VkStructureType find_place(const struct device_request *request,
                                  struct feature_of_1_2 feature, size_t *offset)
{
    const VkStructureType all = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;
    bool has_all = chain_find(request->info->pNext, all);
    *offset = has_all ? feature.offset_in_1_2 : feature.own_offset;
    return has_all ? all : feature.own_type;
}

bool request_has_feature(const struct device_request *request, struct feature_of_1_2 feature)
{
    size_t offset;
    const char *found = chain_find(request->info->pNext, find_place(request, feature, &offset));
    return found && *(const VkBool32 *)(found + offset);
}

bool request_add_feature(const struct device_request *request, struct feature_of_1_2 feature)
{
    if (request_has_feature(request, feature))
        return true;
    size_t offset;
    VkStructureType type = find_place(request, feature, &offset);
    char *edited = chain_edit_or_add(request->arena, &request->info->pNext, type);
    if (edited)
        *(VkBool32 *)(edited + offset) = VK_TRUE;
    return edited != NULL;
}

VkPhysicalDeviceFeatures *request_edit_core_features(const struct device_request *request)
{
    VkDeviceCreateInfo *info = request->info;
    /* VUID-VkDeviceCreateInfo-pNext-00373 */
    if (chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2)) {
        VkPhysicalDeviceFeatures2 *chained =
            chain_edit(request->arena, &info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
        return chained ? &chained->features : NULL;
    }
    VkPhysicalDeviceFeatures *core =
        arena_copy(request->arena, device_info_core_features(info), sizeof(*core));
    info->pEnabledFeatures = core ? core : info->pEnabledFeatures;
    return core;
}
