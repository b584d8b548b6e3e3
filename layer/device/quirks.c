#include "layer/device/quirks.h"

#include <string.h>

#include "common/counters/driver.h"

struct quirks quirks_of(uint32_t driver_id, const char *device_name)
{
    /* A Vulkan 1.0 instance may be unable to ask for the id, and an older Venus does not tell. */
    bool knows_driver = driver_id != 0 && driver_id != VK_DRIVER_ID_MESA_VENUS;
    if (knows_driver ? driver_id == VK_DRIVER_ID_MESA_LLVMPIPE
                     : strstr(device_name, "llvmpipe") != NULL)
        return (struct quirks){
            .timestamps_per_edge = 2, .first_view_has_all = true, .spilled_slots = 7};
    return (struct quirks){
        .timestamps_per_edge = 1,
        .renders_in_tiles = driver_renders_in_tiles(driver_id),
        .only_primaries_arm_counters = driver_id == VK_DRIVER_ID_MESA_RADV,
    };
}
