#include "layer/device/device.h"

#include <string.h>

static struct map devices = MAP_INITIALIZER;

bool device_register(struct device *device)
{
    return map_insert(&devices, dispatch_key(device->handle), device);
}

struct device *device_unregister(VkDevice handle)
{
    return map_remove(&devices, dispatch_key(handle));
}

struct device *device_find(const void *handle)
{
    return map_find(&devices, dispatch_key(handle));
}

void device_drop_sample(struct device *device)
{
    if (device->cost.dropped_samples++ == 0)
        log_warn("out of memory or query slots; some values will be absent, and flagged 'dropped'");
}

VkResult device_check(struct device *device, VkResult result)
{
    if (result == VK_ERROR_DEVICE_LOST && !atomic_exchange(&device->lost, true))
        log_warn("the device was lost; the capture holds the work that had finished");
    return result;
}

VkCommandPool device_create_command_pool(struct device *device, uint32_t family)
{
    VkCommandPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
        .queueFamilyIndex = family,
    };
    VkCommandPool pool;
    VkResult result = device->vk.CreateCommandPool(device->handle, &info, NULL, &pool);
    return result == VK_SUCCESS ? pool : VK_NULL_HANDLE;
}

VkCommandBuffer device_allocate_cmdbuf(struct device *device, VkCommandPool pool,
                                       VkCommandBufferLevel level)
{
    VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = pool,
        .level = level,
        .commandBufferCount = 1,
    };
    VkCommandBuffer cmdbuf;
    if (!pool || device->vk.AllocateCommandBuffers(device->handle, &info, &cmdbuf) != VK_SUCCESS)
        return NULL;
    /* The layers below find their state by the loader's dispatch pointer. */
    if (device->set_loader_data)
        device->set_loader_data(device->handle, cmdbuf);
    else
        memcpy(cmdbuf, device->handle, sizeof(void *));
    return cmdbuf;
}

void device_full_barrier(const struct device *device, VkCommandBuffer cmdbuf)
{
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
    };
    device->vk.CmdPipelineBarrier(cmdbuf, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                  VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &barrier, 0, NULL, 0,
                                  NULL);
}
