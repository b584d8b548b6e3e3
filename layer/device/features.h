/*
 * The features and extensions of a device. The layer reads what the program enabled, and adds what
 * it needs to a copy of the VkDeviceCreateInfo if the device supports it. The commands of
 * extensions that only the layer enabled stay hidden from the program.
 */
#pragma once

#include "common/counters/device_counters.h"
#include "common/util/arena.h"
#include "layer/device/device_request.h"

struct features {
    /* What the program enabled. */
    bool several_gpus;
    bool marks_frames; /* it can present, or mark frame boundaries */
    bool nested, inherited_queries;
    bool program_counts_hardware;
    /* the program uses VK_EXT_frame_boundary, and the driver lacks it */
    bool provides_frame_boundary;

    /* What the layer can use. */
    struct counter_features counters;
    bool several_hardware_pools;
    bool host_reset, creation_feedback;
    bool executable_statistics;         /* for `shaders=code` */
    VkShaderStageFlags subgroup_stages; /* those with the operations that counting uses */
    /* Their names on this device, or NULL. */
    const char *reset_command, *calibrate_command, *address_command;
    struct hidden_commands hidden;

    /* Set by features_load(). NULL where the device lacks them. */
    PFN_vkResetQueryPool reset_queries;
    PFN_vkGetCalibratedTimestampsEXT calibrate;
    PFN_vkGetBufferDeviceAddress get_buffer_address;
};

/*
 * Reads what the program enabled. Removes from `info` what the layer provides in place of the
 * driver.
 */
void features_read(struct features *features, const struct instance *instance,
                   VkPhysicalDevice physical_device, VkDeviceCreateInfo *info, struct arena *arena);
/*
 * Adds to `info` the features and extensions that the layer can use. Without `may_add` it changes
 * nothing, and only takes note of those that the program enabled itself.
 */
void features_add(struct features *features, const struct instance *instance,
                  VkPhysicalDevice physical_device, VkDeviceCreateInfo *info, struct arena *arena,
                  bool may_add);
void features_load(struct features *features, PFN_vkGetDeviceProcAddr get_address, VkDevice device);

bool features_hide_command(const struct features *features, const char *name);
/* Removes a VkFrameBoundaryEXT from the chain, if the driver does not know that extension. */
void features_hide_frame_boundary(const struct features *features, struct arena *arena,
                                  const void **chain);
