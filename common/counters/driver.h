/* Which driver runs a device's work, and what that means for its numbers. */
#pragma once

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

/* VK_DRIVER_ID_MESA_HONEYKRISP, which headers 1.3.239 lack. */
#define DRIVER_ID_HONEYKRISP 26

/*
 * Venus passes a virtual machine's work to the host's driver. Returns that driver's id, or Venus's
 * own if it does not say. The device must offer VK_KHR_maintenance7.
 */
uint32_t driver_behind_venus(PFN_vkGetPhysicalDeviceProperties2 get_properties,
                             VkPhysicalDevice physical_device);

/*
 * Whether a timestamp inside a render pass is wrong, or splits the pass. Turnip keeps that of the
 * last tile, PanVK and Honeykrisp move it to the end of the pass, and V3DV stores and reloads all
 * tiles for it.
 */
static inline bool driver_renders_in_tiles(uint32_t id)
{
    return id == VK_DRIVER_ID_MESA_TURNIP || id == VK_DRIVER_ID_MESA_PANVK ||
           id == DRIVER_ID_HONEYKRISP || id == VK_DRIVER_ID_MESA_V3DV;
}

/* Whether statistics add up once for each tile, with a tiling that is chosen at run time. */
static inline bool driver_counts_vary(uint32_t id)
{
    return id == VK_DRIVER_ID_MESA_TURNIP;
}
