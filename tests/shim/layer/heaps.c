/*
 * With the trait `two-heaps` the device has a heap of device memory and one of host memory, each
 * with the memory type of its own number, and VK_EXT_memory_budget. A budget is half of its heap,
 * and the usage is what is allocated plus a share of the driver's own.
 */
#include "shim.h"

#include <stdatomic.h>

#define MIB (UINT64_C(1) << 20)
#define HEAP_COUNT 2
#define OWN_SHARE (30 * MIB)

static _Atomic VkDeviceSize allocated[HEAP_COUNT];

void heaps_add(uint32_t type, VkDeviceSize bytes)
{
    if (type < HEAP_COUNT)
        allocated[type] += bytes;
}

static void VKAPI_CALL shim_GetPhysicalDeviceMemoryProperties(VkPhysicalDevice physical,
                                                              VkPhysicalDeviceMemoryProperties *out)
{
    instance_of(physical)->next.GetPhysicalDeviceMemoryProperties(physical, out);
    out->memoryTypeCount = out->memoryHeapCount = HEAP_COUNT;
    out->memoryHeaps[0] = (VkMemoryHeap){1024 * MIB, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT};
    out->memoryHeaps[1] = (VkMemoryHeap){4096 * MIB, 0};
    out->memoryTypes[1] = (VkMemoryType){
        out->memoryTypes[0].propertyFlags & ~(VkFlags)VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 1};
}

static void VKAPI_CALL shim_GetPhysicalDeviceMemoryProperties2(
    VkPhysicalDevice physical, VkPhysicalDeviceMemoryProperties2 *out)
{
    shim_GetPhysicalDeviceMemoryProperties(physical, &out->memoryProperties);
    VkPhysicalDeviceMemoryBudgetPropertiesEXT *budget =
        chain_find(out, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
    for (uint32_t i = 0; budget && i < HEAP_COUNT; i++) {
        budget->heapBudget[i] = out->memoryProperties.memoryHeaps[i].size / 2;
        budget->heapUsage[i] = allocated[i] + OWN_SHARE;
    }
}

const struct hook heap_hooks[] = {
    HOOK(GetPhysicalDeviceMemoryProperties, "two-heaps"),
    HOOK(GetPhysicalDeviceMemoryProperties2, "two-heaps"),
    {0},
};
