#include "layer/device/instance.h"

#include <string.h>

#include "common/util/map.h"
#include "common/util/memory.h"

static struct map instances = MAP_INITIALIZER;

bool instance_register(struct instance *instance)
{
    return map_insert(&instances, dispatch_key(instance->handle), instance);
}

struct instance *instance_unregister(VkInstance handle)
{
    return map_remove(&instances, dispatch_key(handle));
}

struct instance *instance_find(const void *handle)
{
    return map_find_locked(&instances, dispatch_key(handle));
}

bool extension_is_listed(const char *const *names, uint32_t count, const char *name)
{
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(names[i], name) == 0)
            return true;
    }
    return false;
}

const char **extension_list_add(struct arena *arena, const char *const *names, uint32_t count,
                                const char *name)
{
    const char **longer = arena_alloc(arena, (count + 1) * sizeof(*longer));
    for (uint32_t i = 0; longer && i <= count; i++)
        longer[i] = i < count ? names[i] : name;
    return longer;
}

void instance_get_features(const struct instance *instance, VkPhysicalDevice physical_device,
                           void *features)
{
    VkPhysicalDeviceFeatures2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                     .pNext = features};
    if (instance->physical.get_features2)
        instance->physical.get_features2(physical_device, &all);
}

bool instance_offers_extension(const struct instance *instance, VkPhysicalDevice physical_device,
                               const char *name)
{
    uint32_t count = 0;
    if (instance->physical.get_extensions(physical_device, NULL, &count, NULL) != VK_SUCCESS)
        return false;
    VkExtensionProperties *extensions = memory_alloc_or_reserve(count, sizeof(*extensions));
    bool offered = false;
    if (extensions &&
        instance->physical.get_extensions(physical_device, NULL, &count, extensions) >= 0) {
        for (uint32_t i = 0; i < count; i++)
            offered |= strcmp(extensions[i].extensionName, name) == 0;
    }
    memory_free(extensions);
    return offered;
}
