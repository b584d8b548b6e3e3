/* Hooks for allocating, freeing and mapping device memory. */
#include "layer/device/chain.h"
#include "layer/device/device.h"
#include "layer/hooks/hooks.h"

/* A handle type of 0 means that the struct imports nothing. */
static bool is_import(const void *chain)
{
    const struct chained_uint32 *file =
        chain_find(chain, VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR);
    const struct chained_uint32 *pointer =
        chain_find(chain, VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT);
    return (file && file->value) || (pointer && pointer->value);
}

static struct object *find_memory(struct device *device, VkDeviceMemory handle)
{
    return object_find(&device->objects, OBJECT_MEMORY, HANDLE_KEY(handle));
}

static void track_memory(struct device *device, VkDeviceMemory handle,
                         const VkMemoryAllocateInfo *info, uint64_t id)
{
    if (info->memoryTypeIndex >= device->memory.memoryTypeCount)
        return;
    const VkMemoryType *type = &device->memory.memoryTypes[info->memoryTypeIndex];
    struct object *memory = object_create_optional();
    bool is_imported = is_import(info->pNext);
    if (memory) {
        memory->place =
            type->propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT ? MEMORY_DEVICE : MEMORY_HOST;
        memory->first_id = id;
        memory->size = info->allocationSize;
        memory->is_imported = is_imported;
    }
    if (!object_register(&device->objects, OBJECT_MEMORY, HANDLE_KEY(handle), memory)) {
        memory_log_lose_allocation(&device->memory_log);
        return;
    }
    device->memory_log.allocated_bytes += is_imported ? 0 : info->allocationSize;
    const struct memory_object facts = {
        .id = id,
        .type = CAPTURE_OBJECT_MEMORY,
        .flags = is_imported ? MEMORY_FLAG_IMPORTED : 0,
        .size = info->allocationSize,
        .heap = type->heapIndex,
        .properties = type->propertyFlags,
    };
    memory_log_create(&device->memory_log, HANDLE_KEY(handle), &facts);
}

static VKAPI_ATTR VkResult VKAPI_CALL allocate_memory(VkDevice handle,
                                                      const VkMemoryAllocateInfo *info,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkDeviceMemory *created)
{
    struct device *device = device_find(handle);
    struct call call = call_begin(CALL_ALLOCATE_MEMORY);
    VkResult result = device->vk.AllocateMemory(handle, info, allocator, created);
    if (result == VK_SUCCESS)
        call.object = object_log_new_id(&device->object_log, CAPTURE_OBJECT_MEMORY);
    call_set_bytes(&call, result == VK_SUCCESS ? info->allocationSize : 0);
    call_log_add(&device->calls, &call, result);
    if (result == VK_SUCCESS)
        track_memory(device, *created, info, call.object);
    return result;
}

/* `memory` is NULL if the layer does not know it. The call then has no size. */
static struct call begin_call_on(enum call_type type, const struct object *memory, uint64_t bytes)
{
    struct call call = call_begin(type);
    if (memory) {
        call.object = memory->first_id;
        call_set_bytes(&call, bytes);
    }
    return call;
}

static VKAPI_ATTR void VKAPI_CALL free_memory(VkDevice handle, VkDeviceMemory freed,
                                              const VkAllocationCallbacks *allocator)
{
    struct device *device = device_find(handle);
    const struct object *memory = find_memory(device, freed);
    if (memory && !memory->is_imported)
        device->memory_log.allocated_bytes -= memory->size;
    memory_log_destroy(&device->memory_log, CAPTURE_OBJECT_MEMORY, HANDLE_KEY(freed));
    struct call call = begin_call_on(CALL_FREE_MEMORY, memory, memory ? memory->size : 0);
    object_forget(&device->objects, OBJECT_MEMORY, HANDLE_KEY(freed));
    device->vk.FreeMemory(handle, freed, allocator);
    if (freed)
        call_log_add(&device->calls, &call, VK_SUCCESS);
}

/* Call it as soon as the driver's function returns. */
static VkResult end_map(struct device *device, struct call *call, const VkMemoryMapInfoKHR *info,
                        VkResult result)
{
    struct object *memory = find_memory(device, info->memory);
    if (memory) {
        uint64_t bytes = info->size == VK_WHOLE_SIZE ? memory->size - info->offset : info->size;
        memory->mapped_size = result == VK_SUCCESS ? bytes : 0;
        call->object = memory->first_id;
        call_set_bytes(call, memory->mapped_size);
    }
    return call_log_add(&device->calls, call, result);
}

static struct call begin_unmap(struct device *device, VkDeviceMemory handle)
{
    const struct object *memory = find_memory(device, handle);
    return begin_call_on(CALL_UNMAP_MEMORY, memory, memory ? memory->mapped_size : 0);
}

static VKAPI_ATTR VkResult VKAPI_CALL map_memory(VkDevice handle, VkDeviceMemory memory,
                                                 VkDeviceSize offset, VkDeviceSize size,
                                                 VkMemoryMapFlags flags, void **data)
{
    struct device *device = device_find(handle);
    const VkMemoryMapInfoKHR info = {.memory = memory, .offset = offset, .size = size};
    struct call call = call_begin(CALL_MAP_MEMORY);
    return end_map(device, &call, &info,
                   device->vk.MapMemory(handle, memory, offset, size, flags, data));
}

static VKAPI_ATTR void VKAPI_CALL unmap_memory(VkDevice handle, VkDeviceMemory memory)
{
    struct device *device = device_find(handle);
    struct call call = begin_unmap(device, memory);
    device->vk.UnmapMemory(handle, memory);
    call_log_add(&device->calls, &call, VK_SUCCESS);
}

#define MAP2_HOOKS(map, Map, unmap, Unmap)                                                         \
    static VKAPI_ATTR VkResult VKAPI_CALL map(VkDevice handle, const VkMemoryMapInfoKHR *info,     \
                                              void **data)                                         \
    {                                                                                              \
        struct device *device = device_find(handle);                                               \
        struct call call = call_begin(CALL_MAP_MEMORY);                                            \
        return end_map(device, &call, info, device->vk.Map(handle, info, data));                   \
    }                                                                                              \
    static VKAPI_ATTR VkResult VKAPI_CALL unmap(VkDevice handle, const VkMemoryUnmapInfoKHR *info) \
    {                                                                                              \
        struct device *device = device_find(handle);                                               \
        struct call call = begin_unmap(device, info->memory);                                      \
        return call_log_add(&device->calls, &call, device->vk.Unmap(handle, info));                \
    }

MAP2_HOOKS(map_memory2, MapMemory2, unmap_memory2, UnmapMemory2)
MAP2_HOOKS(map_memory2_khr, MapMemory2KHR, unmap_memory2_khr, UnmapMemory2KHR)

const struct hook memory_hooks[] = {
    HOOK("vkAllocateMemory", allocate_memory),
    HOOK("vkFreeMemory", free_memory),
    HOOK("vkMapMemory", map_memory),
    HOOK("vkMapMemory2", map_memory2),
    HOOK("vkMapMemory2KHR", map_memory2_khr),
    HOOK("vkUnmapMemory", unmap_memory),
    HOOK("vkUnmapMemory2", unmap_memory2),
    HOOK("vkUnmapMemory2KHR", unmap_memory2_khr),
    {0},
};
