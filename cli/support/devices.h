/*
 * The tool's own Vulkan instance and its physical devices, for the commands that ask what this
 * machine can measure. No logical device is created.
 */
#pragma once

#include "common/counters/device_counters.h"

#define DEVICES_MAX 64
#define DRIVER_TEXT_SIZE (VK_MAX_DRIVER_NAME_SIZE + VK_MAX_DRIVER_INFO_SIZE)

struct physical_device {
    VkPhysicalDevice handle;
    VkPhysicalDeviceProperties properties;
    char driver[DRIVER_TEXT_SIZE]; /* its name and version */
    uint32_t driver_id;            /* its VkDriverId, or 0 */
    uint32_t host_driver_id;       /* the same, or behind Venus that of the host */
    struct counter_features features;
    int render_node; /* the N of /dev/dri/renderDN, or -1 */
};

struct devices {
    VkInstance instance;
    struct physical_functions vk;
    uint32_t loader_version;
    uint32_t count;
    struct physical_device items[DEVICES_MAX];
};

/* What one device can count. Do not move it: the catalog points into it. */
struct device_catalog {
    struct device_counters counters;
    struct catalog *catalog;
};

/*
 * `messenger`, which may be NULL, receives the loader's messages while the instance is created.
 * Returns NULL on success, or else the reason why there is no device. Finish the object either way.
 */
const char *devices_init(struct devices *devices,
                         const VkDebugUtilsMessengerCreateInfoEXT *messenger);
void devices_finish(struct devices *devices);

/*
 * Finds a device by its number, or by a part of its name in any letter case. Returns NULL after
 * printing an error.
 */
const struct physical_device *devices_choose(const struct devices *devices, const char *choice);

/* Returns false after printing an error. Finish the object either way. */
bool device_catalog_init(struct device_catalog *offered, const struct devices *devices,
                         const struct physical_device *device);
void device_catalog_finish(struct device_catalog *offered);

/* Spells a driver for people and for baselines. `name` and `info` are empty before Vulkan 1.2. */
void driver_text(const char *name, const char *info, uint32_t version, char text[DRIVER_TEXT_SIZE]);
