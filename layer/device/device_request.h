/* Reads a VkDeviceCreateInfo, and adds extensions and features to a copy of it. */
#pragma once

#include <stddef.h>

#include "layer/device/instance.h"

/* The commands of the extensions that only the layer enabled. */
struct hidden_commands {
    const char *names[32];
    uint32_t count;
};

/* The copy that is being edited, with what each edit needs. */
struct device_request {
    struct features *features;
    struct hidden_commands *hidden;
    const struct instance *instance;
    VkPhysicalDevice physical_device;
    VkDeviceCreateInfo *info;
    struct arena *arena;
};

/* A feature that has a struct of its own, and a place in VkPhysicalDeviceVulkan12Features. */
struct feature_of_1_2 {
    VkStructureType own_type;
    size_t own_offset, offset_in_1_2;
};

#define FEATURE_OF_1_2(type, Struct, member)                 \
    ((struct feature_of_1_2){type, offsetof(Struct, member), \
                             offsetof(VkPhysicalDeviceVulkan12Features, member)})
#define COMMANDS(...) ((const char *const[]){__VA_ARGS__, NULL})

bool device_info_enables(const VkDeviceCreateInfo *info, const char *extension);
const VkPhysicalDeviceFeatures *device_info_core_features(const VkDeviceCreateInfo *info);

/* The version of Vulkan that both the instance and the device have. */
uint32_t request_version(const struct device_request *request);
bool request_has_feature(const struct device_request *request, struct feature_of_1_2 feature);

/*
 * Returns whether the extension is now enabled. If the program did not enable it, the COMMANDS()
 * are hidden from the program.
 */
bool request_add_extension(const struct device_request *request, const char *extension,
                           const char *const *commands);
/* These fail if the chain cannot be edited; see chain.h. The device must support what is added. */
bool request_add_feature(const struct device_request *request, struct feature_of_1_2 feature);
VkPhysicalDeviceFeatures *request_edit_core_features(const struct device_request *request);
