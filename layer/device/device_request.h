/* Reads a VkDeviceCreateInfo, and adds extensions and features to a copy of it. */
#pragma once

#include <stddef.h>

#include "layer/device/instance.h"

/* The commands of the extensions that only the layer enabled. */
struct hidden_commands {
    const char *names[32];
    uint32_t count;
};

/* The features that could not be added, because they lie behind a struct of unknown size. */
struct blocked_features {
    char names[256]; /* with commas */
};

/* The copy that is being edited, with what each edit needs. */
struct device_request {
    bool may_add; /* if not, the layer uses only what the program enabled */
    struct features *features;
    struct hidden_commands *hidden;
    const struct instance *instance;
    VkPhysicalDevice physical_device;
    VkDeviceCreateInfo *info;
    struct arena *arena;
    struct blocked_features *blocked;
};

/* One VkBool32 of a feature struct. */
struct feature {
    const char *name;
    VkStructureType type;
    size_t offset;
    size_t offset_in_1_2; /* its other place, in VkPhysicalDeviceVulkan12Features, or 0 */
};

#define FEATURE(type, Struct, member) ((struct feature){#member, type, offsetof(Struct, member), 0})
#define FEATURE_OF_1_2(type, Struct, member)                   \
    ((struct feature){#member, type, offsetof(Struct, member), \
                      offsetof(VkPhysicalDeviceVulkan12Features, member)})
#define CORE_FEATURE(member)                                                 \
    ((struct feature){#member, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, \
                      offsetof(VkPhysicalDeviceFeatures, member), 0})
#define COMMANDS(...) ((const char *const[]){__VA_ARGS__, NULL})

bool device_info_enables(const VkDeviceCreateInfo *info, const char *extension);
bool device_info_has_feature(const VkDeviceCreateInfo *info, struct feature feature);

/* The version of Vulkan that both the instance and the device have. */
uint32_t request_version(const struct device_request *request);

/*
 * Returns whether the extension is now enabled. If the program did not enable it, the COMMANDS()
 * are hidden from the program.
 */
bool request_add_extension(const struct device_request *request, const char *extension,
                           const char *const *commands);
/*
 * Returns whether the feature is now enabled. The device must support it. One that the program
 * enabled needs no edit, so it may stand anywhere in the chain; see chain.h for the others.
 */
bool request_add_feature(const struct device_request *request, struct feature feature);
