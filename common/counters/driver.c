#include "common/counters/driver.h"

/* The structs of VK_KHR_maintenance7 that describe a layered driver. Headers 1.3.239 lack them. */
#define STRUCTURE_TYPE_LAYERED_API_LIST ((VkStructureType)1000562002)
#define STRUCTURE_TYPE_LAYERED_API ((VkStructureType)1000562003)
#define STRUCTURE_TYPE_LAYERED_VULKAN ((VkStructureType)1000562004)

struct layered_api {
    VkStructureType sType;
    void *pNext;
    uint32_t vendorID, deviceID, layeredAPI;
    char deviceName[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE];
};

struct layered_api_list {
    VkStructureType sType;
    void *pNext;
    uint32_t layeredApiCount;
    struct layered_api *pLayeredApis;
};

struct layered_vulkan {
    VkStructureType sType;
    void *pNext;
    VkPhysicalDeviceProperties2 properties;
};

uint32_t driver_behind_venus(PFN_vkGetPhysicalDeviceProperties2 get_properties,
                             VkPhysicalDevice physical_device)
{
    VkPhysicalDeviceDriverProperties driver = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    struct layered_vulkan vulkan = {
        .sType = STRUCTURE_TYPE_LAYERED_VULKAN,
        .properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &driver},
    };
    struct layered_api api = {.sType = STRUCTURE_TYPE_LAYERED_API, .pNext = &vulkan};
    struct layered_api_list list = {
        .sType = STRUCTURE_TYPE_LAYERED_API_LIST, .layeredApiCount = 1, .pLayeredApis = &api};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &list};
    get_properties(physical_device, &all);
    return driver.driverID ? driver.driverID : VK_DRIVER_ID_MESA_VENUS;
}
