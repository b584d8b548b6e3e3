#include "layer/device/device_request.h"

#include <stdio.h>
#include <string.h>

#include "common/util/memory.h"
#include "layer/device/chain.h"

/* In place of a struct's type: pEnabledFeatures, which is not in the chain. */
#define IN_ENABLED_FEATURES VK_STRUCTURE_TYPE_MAX_ENUM

bool device_info_enables(const VkDeviceCreateInfo *info, const char *extension)
{
    return extension_is_listed(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                               extension);
}

/* Where the feature stands in this info, or has to be added. */
static struct feature find_place(const VkDeviceCreateInfo *info, struct feature feature)
{
    const VkStructureType all = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;
    /* VUID-VkDeviceCreateInfo-pNext-02830 */
    if (feature.offset_in_1_2 && chain_find(info->pNext, all))
        return (struct feature){feature.name, all, feature.offset_in_1_2, 0};
    if (feature.type != VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2)
        return feature;
    /* VUID-VkDeviceCreateInfo-pNext-00373 */
    if (chain_find(info->pNext, feature.type))
        feature.offset += offsetof(VkPhysicalDeviceFeatures2, features);
    else
        feature.type = IN_ENABLED_FEATURES;
    return feature;
}

bool device_info_has_feature(const VkDeviceCreateInfo *info, struct feature feature)
{
    struct feature place = find_place(info, feature);
    const char *found = place.type == IN_ENABLED_FEATURES ? (const void *)info->pEnabledFeatures
                                                          : chain_find(info->pNext, place.type);
    return found && *(const VkBool32 *)(found + place.offset);
}

uint32_t request_version(const struct device_request *request)
{
    VkPhysicalDeviceProperties properties;
    request->instance->physical.get_properties(request->physical_device, &properties);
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
    if (!request->may_add || !request->instance->physical.get_features2 ||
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

static void *edit_enabled_features(const struct device_request *request)
{
    static const VkPhysicalDeviceFeatures none;
    const VkPhysicalDeviceFeatures *given = request->info->pEnabledFeatures;
    VkPhysicalDeviceFeatures *copy =
        arena_copy(request->arena, given ? given : &none, sizeof(*copy));
    request->info->pEnabledFeatures = copy ? copy : given;
    return copy;
}

static void note_blocked(struct blocked_features *blocked, const char *name)
{
    size_t length = strlen(blocked->names);
    snprintf(blocked->names + length, sizeof(blocked->names) - length, "%s%s", length ? ", " : "",
             name);
}

bool request_add_feature(const struct device_request *request, struct feature feature)
{
    VkDeviceCreateInfo *info = request->info;
    if (device_info_has_feature(info, feature))
        return true;
    if (!request->may_add)
        return false;
    struct feature place = find_place(info, feature);
    char *edited = place.type == IN_ENABLED_FEATURES
                       ? edit_enabled_features(request)
                       : chain_edit_or_add(request->arena, &info->pNext, place.type);
    if (edited)
        *(VkBool32 *)(edited + place.offset) = VK_TRUE;
    else if (chain_hides(info->pNext, place.type))
        note_blocked(request->blocked, feature.name);
    return edited != NULL;
}
