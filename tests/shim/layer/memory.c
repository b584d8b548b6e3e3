/*
 * Buffers and their memory. Lavapipe has one memory type, which is coherent. With the trait
 * `non-coherent` the shim reports two. The first is the only cached one, and mapping it returns a
 * copy that is updated only by vkInvalidateMappedMemoryRanges.
 */
#include "shim.h"

#include <stdlib.h>
#include <string.h>

#define ATOM_SIZE 64 /* lavapipe's nonCoherentAtomSize */
#define GARBAGE 0xA5

struct memory {
    struct object object;
    VkDeviceSize size;
    uint32_t type;
    char *bytes; /* as the GPU sees them; on a simulated device only */
    char *cache; /* as the host sees them, if that differs */
};

struct buffer {
    struct object object;
    VkDeviceSize size, offset;
    VkDeviceMemory memory;
};

static struct memory *memory_of(VkDeviceMemory handle)
{
    return object_find(VK_OBJECT_TYPE_DEVICE_MEMORY, (uint64_t)handle);
}

void *buffer_address(VkBuffer handle, VkDeviceSize offset, VkDeviceSize size)
{
    const struct buffer *buffer = object_find(VK_OBJECT_TYPE_BUFFER, (uint64_t)handle);
    const struct memory *memory = buffer ? memory_of(buffer->memory) : NULL;
    if (!memory || offset + size > buffer->size)
        return NULL;
    return memory->bytes + buffer->offset + offset;
}

static void VKAPI_CALL shim_GetPhysicalDeviceMemoryProperties(VkPhysicalDevice physical,
                                                              VkPhysicalDeviceMemoryProperties *out)
{
    instance_of(physical)->next.GetPhysicalDeviceMemoryProperties(physical, out);
    out->memoryTypeCount = 2;
    out->memoryTypes[1] = out->memoryTypes[0];
    out->memoryTypes[0].propertyFlags &= ~(VkFlags)VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    out->memoryTypes[1].propertyFlags &=
        ~(VkFlags)(VK_MEMORY_PROPERTY_HOST_CACHED_BIT | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
}

static void VKAPI_CALL shim_GetPhysicalDeviceMemoryProperties2(
    VkPhysicalDevice physical, VkPhysicalDeviceMemoryProperties2 *out)
{
    shim_GetPhysicalDeviceMemoryProperties(physical, &out->memoryProperties);
}

static void VKAPI_CALL shim_GetBufferMemoryRequirements(VkDevice handle, VkBuffer buffer,
                                                        VkMemoryRequirements *out)
{
    device_of(handle)->next.GetBufferMemoryRequirements(handle, buffer, out);
    out->memoryTypeBits = 3;
}

static VkResult VKAPI_CALL shim_AllocateMemory(VkDevice handle, const VkMemoryAllocateInfo *info,
                                               const VkAllocationCallbacks *allocator,
                                               VkDeviceMemory *out)
{
    struct device *device = device_of(handle);
    stall_if_asked(device);
    if (should_inject_fault(device, "vkAllocateMemory"))
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    VkMemoryAllocateInfo plain = *info;
    if (device->settings.simulated)
        plain.memoryTypeIndex = 0;
    VkResult result = device->next.AllocateMemory(handle, &plain, allocator, out);
    if (result != VK_SUCCESS)
        return result;

    struct memory *memory =
        object_create(device, VK_OBJECT_TYPE_DEVICE_MEMORY, (uint64_t)*out, sizeof *memory);
    memory->size = info->allocationSize;
    memory->type = info->memoryTypeIndex;
    heaps_add(memory->type, memory->size);
    if (!device->settings.simulated)
        return VK_SUCCESS;
    if (device->next.MapMemory(handle, *out, 0, VK_WHOLE_SIZE, 0, (void **)&memory->bytes))
        abort();
    memset(memory->bytes, GARBAGE, memory->size);
    if (settings_have(&device->settings, "non-coherent") && info->memoryTypeIndex == 0)
        memory->cache = memset(shim_allocate(memory->size), GARBAGE, memory->size);
    return VK_SUCCESS;
}

static void VKAPI_CALL shim_FreeMemory(VkDevice handle, VkDeviceMemory memory_handle,
                                       const VkAllocationCallbacks *allocator)
{
    struct memory *memory = memory_of(memory_handle);
    if (memory) {
        heaps_add(memory->type, -memory->size);
        free(memory->cache);
    }
    object_destroy(memory);
    device_of(handle)->next.FreeMemory(handle, memory_handle, allocator);
}

static VkResult VKAPI_CALL shim_MapMemory(VkDevice handle, VkDeviceMemory memory_handle,
                                          VkDeviceSize offset, VkDeviceSize size,
                                          VkMemoryMapFlags flags, void **out)
{
    (void)size;
    (void)flags;
    if (should_inject_fault(device_of(handle), "vkMapMemory"))
        return VK_ERROR_MEMORY_MAP_FAILED;
    const struct memory *memory = memory_of(memory_handle);
    *out = (memory->cache ? memory->cache : memory->bytes) + offset;
    return VK_SUCCESS;
}

static void VKAPI_CALL shim_UnmapMemory(VkDevice handle, VkDeviceMemory memory)
{
    (void)handle;
    (void)memory;
}

static VkResult copy_ranges(uint32_t count, const VkMappedMemoryRange *ranges, bool to_host)
{
    for (uint32_t i = 0; i < count; i++) {
        const struct memory *memory = memory_of(ranges[i].memory);
        VkDeviceSize start = ranges[i].offset;
        VkDeviceSize end = ranges[i].size == VK_WHOLE_SIZE ? memory->size : start + ranges[i].size;
        if (start % ATOM_SIZE || end > memory->size || (end % ATOM_SIZE && end != memory->size))
            violation("range", "a mapped range is not aligned to nonCoherentAtomSize");
        else if (memory->cache && to_host)
            memcpy(memory->cache + start, memory->bytes + start, end - start);
        else if (memory->cache)
            memcpy(memory->bytes + start, memory->cache + start, end - start);
        __atomic_fetch_add(&memory->object.device->totals.invalidated_bytes,
                           to_host ? end - start : 0, __ATOMIC_RELAXED);
    }
    return VK_SUCCESS;
}

static VkResult VKAPI_CALL shim_InvalidateMappedMemoryRanges(VkDevice handle, uint32_t count,
                                                             const VkMappedMemoryRange *ranges)
{
    if (should_inject_fault(device_of(handle), "vkInvalidateMappedMemoryRanges"))
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    return copy_ranges(count, ranges, true);
}

static VkResult VKAPI_CALL shim_FlushMappedMemoryRanges(VkDevice handle, uint32_t count,
                                                        const VkMappedMemoryRange *ranges)
{
    (void)handle;
    return copy_ranges(count, ranges, false);
}

static VkResult VKAPI_CALL shim_CreateBuffer(VkDevice handle, const VkBufferCreateInfo *info,
                                             const VkAllocationCallbacks *allocator, VkBuffer *out)
{
    struct device *device = device_of(handle);
    if (should_inject_fault(device, "vkCreateBuffer"))
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    VkResult result = device->next.CreateBuffer(handle, info, allocator, out);
    if (result == VK_SUCCESS) {
        struct buffer *buffer =
            object_create(device, VK_OBJECT_TYPE_BUFFER, (uint64_t)*out, sizeof *buffer);
        buffer->size = info->size;
    }
    return result;
}

static void VKAPI_CALL shim_DestroyBuffer(VkDevice handle, VkBuffer buffer,
                                          const VkAllocationCallbacks *allocator)
{
    object_destroy(object_find(VK_OBJECT_TYPE_BUFFER, (uint64_t)buffer));
    device_of(handle)->next.DestroyBuffer(handle, buffer, allocator);
}

static VkResult VKAPI_CALL shim_BindBufferMemory(VkDevice handle, VkBuffer buffer_handle,
                                                 VkDeviceMemory memory, VkDeviceSize offset)
{
    struct device *device = device_of(handle);
    if (should_inject_fault(device, "vkBindBufferMemory"))
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    struct buffer *buffer = object_find(VK_OBJECT_TYPE_BUFFER, (uint64_t)buffer_handle);
    buffer->memory = memory;
    buffer->offset = offset;
    return device->next.BindBufferMemory(handle, buffer_handle, memory, offset);
}

const struct hook memory_hooks[] = {
    HOOK(AllocateMemory, NULL),
    HOOK(FreeMemory, NULL),
    HOOK(CreateBuffer, NULL),
    HOOK(DestroyBuffer, NULL),
    HOOK(BindBufferMemory, HOOK_SIMULATED),
    HOOK(MapMemory, HOOK_SIMULATED),
    HOOK(UnmapMemory, HOOK_SIMULATED),
    HOOK(GetPhysicalDeviceMemoryProperties, "non-coherent"),
    HOOK(GetPhysicalDeviceMemoryProperties2, "non-coherent"),
    HOOK(GetBufferMemoryRequirements, "non-coherent"),
    HOOK(InvalidateMappedMemoryRanges, "non-coherent"),
    HOOK(FlushMappedMemoryRanges, "non-coherent"),
    {0},
};
