/*
 * Hooks for buffers and images. They note the sizes and formats from which the bytes of a
 * transfer follow, and whether each resource lies in host or in device memory. They also tell the
 * memory log of each resource.
 */
#include "layer/hooks/resources.h"

#include "common/format/attribute.h"
#include "layer/device/chain.h"
#include "layer/hooks/hooks.h"

static void log_buffer(struct device *device, VkBuffer handle, const VkBufferCreateInfo *info)
{
    const struct chained_uint64 *usage =
        chain_find(info->pNext, STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2);
    const struct memory_object facts = {
        .type = CAPTURE_OBJECT_BUFFER,
        .flags = info->flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT ? MEMORY_FLAG_SPARSE : 0,
        .size = info->size,
        .usage = usage ? usage->value : info->usage,
    };
    memory_log_create(&device->memory_log, HANDLE_KEY(handle), &facts);
}

static void log_image(struct device *device, VkImage handle, const VkImageCreateInfo *info)
{
    const struct memory_object facts = {
        .type = CAPTURE_OBJECT_IMAGE,
        .flags = info->flags & VK_IMAGE_CREATE_SPARSE_BINDING_BIT ? MEMORY_FLAG_SPARSE : 0,
        .usage = info->usage,
        .format = info->format,
        .extent = {info->extent.width, info->extent.height, info->extent.depth},
        .levels = info->mipLevels,
        .layers = info->arrayLayers,
        .samples = info->samples,
    };
    memory_log_create(&device->memory_log, HANDLE_KEY(handle), &facts);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_buffer(VkDevice handle, const VkBufferCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkBuffer *created)
{
    struct device *device = device_find(handle);
    VkResult result = device->vk.CreateBuffer(handle, info, allocator, created);
    if (result != VK_SUCCESS)
        return result;
    log_buffer(device, *created, info);
    /* The usage may also be in the chain. */
    bool is_needed =
        info->pNext ||
        (info->usage & (VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT));
    struct object *buffer = is_needed ? object_create_optional() : NULL;
    if (buffer) {
        buffer->size = info->size;
        object_register(&device->objects, OBJECT_BUFFER, HANDLE_KEY(*created), buffer);
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_image(VkDevice handle, const VkImageCreateInfo *info,
                                                   const VkAllocationCallbacks *allocator,
                                                   VkImage *created)
{
    struct device *device = device_find(handle);
    VkResult result = device->vk.CreateImage(handle, info, allocator, created);
    if (result != VK_SUCCESS)
        return result;
    log_image(device, *created, info);
    /* The facts of a render pass need the sample count. */
    struct object *image = info->samples > 1 ? object_create("", 0) : object_create_optional();
    if (image) {
        image->samples = info->samples;
        image->format = info->format;
        image->layers = info->arrayLayers;
        object_register(&device->objects, OBJECT_IMAGE, HANDLE_KEY(*created), image);
    }
    return result;
}

/* Returns the memory, or NULL if the layer does not know it. */
static const struct object *note_place(struct device *device, enum object_type type,
                                       uint64_t handle, VkDeviceMemory bound)
{
    struct object *resource = object_find(&device->objects, type, handle);
    const struct object *memory = object_find(&device->objects, OBJECT_MEMORY, HANDLE_KEY(bound));
    if (!resource)
        return memory;
    /* Only an image that takes its memory from a swapchain is bound to none. */
    enum memory_place place = memory ? memory->place : bound ? MEMORY_UNKNOWN : MEMORY_DEVICE;
    /* The planes of an image may be bound one by one. */
    resource->place = resource->is_bound && resource->place != place ? MEMORY_UNKNOWN : place;
    resource->is_bound = true;
    return memory;
}

static void note_buffer_binding(struct device *device, const VkBindBufferMemoryInfo *info)
{
    uint64_t handle = HANDLE_KEY(info->buffer);
    const struct object *memory = note_place(device, OBJECT_BUFFER, handle, info->memory);
    if (!memory || !memory_log_is_on(&device->memory_log))
        return;
    VkMemoryRequirements needs;
    device->vk.GetBufferMemoryRequirements(device->handle, info->buffer, &needs);
    memory_log_bind(&device->memory_log, CAPTURE_OBJECT_BUFFER, handle,
                    (struct memory_binding){memory->first_id, info->memoryOffset, needs.size});
}

/* A disjoint image is bound, and must be asked about, plane by plane
 * (VUID-vkGetImageMemoryRequirements-image-01588). */
static VkDeviceSize bound_size(struct device *device, const VkBindImageMemoryInfo *info)
{
    const VkBindImagePlaneMemoryInfo *bound_plane =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_BIND_IMAGE_PLANE_MEMORY_INFO);
    VkMemoryRequirements2 needs = {.sType = VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
    if (!bound_plane) {
        device->vk.GetImageMemoryRequirements(device->handle, info->image,
                                              &needs.memoryRequirements);
        return needs.memoryRequirements.size;
    }
    const VkImagePlaneMemoryRequirementsInfo plane = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_PLANE_MEMORY_REQUIREMENTS_INFO,
        .planeAspect = bound_plane->planeAspect,
    };
    const VkImageMemoryRequirementsInfo2 image = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2,
        .pNext = &plane,
        .image = info->image,
    };
    PFN_vkGetImageMemoryRequirements2 get = device->vk.GetImageMemoryRequirements2KHR;
    (get ? get : device->vk.GetImageMemoryRequirements2)(device->handle, &image, &needs);
    return needs.memoryRequirements.size;
}

static void note_image_binding(struct device *device, const VkBindImageMemoryInfo *info)
{
    uint64_t handle = HANDLE_KEY(info->image);
    const struct object *memory = note_place(device, OBJECT_IMAGE, handle, info->memory);
    if (memory && memory_log_is_on(&device->memory_log))
        memory_log_bind(&device->memory_log, CAPTURE_OBJECT_IMAGE, handle,
                        (struct memory_binding){memory->first_id, info->memoryOffset,
                                                bound_size(device, info)});
}

static VKAPI_ATTR VkResult VKAPI_CALL bind_buffer(VkDevice handle, VkBuffer buffer,
                                                  VkDeviceMemory memory, VkDeviceSize offset)
{
    struct device *device = device_find(handle);
    VkResult result = device->vk.BindBufferMemory(handle, buffer, memory, offset);
    const VkBindBufferMemoryInfo info = {
        .buffer = buffer, .memory = memory, .memoryOffset = offset};
    if (result == VK_SUCCESS)
        note_buffer_binding(device, &info);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL bind_image(VkDevice handle, VkImage image,
                                                 VkDeviceMemory memory, VkDeviceSize offset)
{
    struct device *device = device_find(handle);
    VkResult result = device->vk.BindImageMemory(handle, image, memory, offset);
    const VkBindImageMemoryInfo info = {.image = image, .memory = memory, .memoryOffset = offset};
    if (result == VK_SUCCESS)
        note_image_binding(device, &info);
    return result;
}

#define BIND2_HOOK(function, Bind, Info, note)                                      \
    static VKAPI_ATTR VkResult VKAPI_CALL function(VkDevice handle, uint32_t count, \
                                                   const Info *infos)               \
    {                                                                               \
        struct device *device = device_find(handle);                                \
        VkResult result = device->vk.Bind(handle, count, infos);                    \
        for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++)                \
            note(device, &infos[i]);                                                \
        return result;                                                              \
    }

BIND2_HOOK(bind_buffers, BindBufferMemory2, VkBindBufferMemoryInfo, note_buffer_binding)
BIND2_HOOK(bind_buffers_khr, BindBufferMemory2KHR, VkBindBufferMemoryInfo, note_buffer_binding)
BIND2_HOOK(bind_images, BindImageMemory2, VkBindImageMemoryInfo, note_image_binding)
BIND2_HOOK(bind_images_khr, BindImageMemory2KHR, VkBindImageMemoryInfo, note_image_binding)

static void note_sparse_memory(struct device *device, VkDeviceMemory handle)
{
    struct object *memory = object_find(&device->objects, OBJECT_MEMORY, HANDLE_KEY(handle));
    if (memory && !atomic_exchange(&memory->backs_sparse, true))
        memory_log_bind_sparse(&device->memory_log, HANDLE_KEY(handle));
}

/* A macro, because the three lists have different types. */
#define NOTE_SPARSE_BINDS(device, resources, count)                                \
    for (uint32_t resource = 0; resource < (count); resource++) {                  \
        for (uint32_t bind = 0; bind < (resources)[resource].bindCount; bind++)    \
            note_sparse_memory(device, (resources)[resource].pBinds[bind].memory); \
    }

void resources_bind_sparse(struct device *device, const VkBindSparseInfo *info)
{
    NOTE_SPARSE_BINDS(device, info->pBufferBinds, info->bufferBindCount)
    NOTE_SPARSE_BINDS(device, info->pImageOpaqueBinds, info->imageOpaqueBindCount)
    NOTE_SPARSE_BINDS(device, info->pImageBinds, info->imageBindCount)
}

void resources_add_swapchain(struct device *device, VkSwapchainKHR handle,
                             const VkSwapchainCreateInfoKHR *info)
{
    struct object *swapchain = object_create_optional();
    if (!swapchain)
        return;
    swapchain->format = info->imageFormat;
    swapchain->layers = info->imageArrayLayers;
    swapchain->first_id = object_log_new_id(&device->object_log, CAPTURE_OBJECT_SWAPCHAIN);
    const uint64_t extent[] = {info->imageExtent.width, info->imageExtent.height, 1};
    uint8_t storage[3][ARRAY_LENGTH(extent) * VARINT_SIZE_MAX];
    const struct attribute attributes[] = {
        attribute_from_numbers(ATTRIBUTE_EXTENT, extent, ARRAY_LENGTH(extent), storage[0]),
        attribute_from_numbers(ATTRIBUTE_PRESENT_MODE, &(uint64_t){info->presentMode}, 1,
                               storage[1]),
        attribute_from_numbers(ATTRIBUTE_CREATED, &(uint64_t){os_monotonic_ns()}, 1, storage[2]),
    };
    object_log_add(&device->object_log,
                   &(struct capture_object){swapchain->first_id, CAPTURE_OBJECT_SWAPCHAIN,
                                            ARRAY_LENGTH(attributes), attributes});
    object_register(&device->objects, OBJECT_SWAPCHAIN, HANDLE_KEY(handle), swapchain);
}

uint64_t resources_swapchain_id(struct device *device, VkSwapchainKHR handle)
{
    const struct object *swapchain =
        object_find(&device->objects, OBJECT_SWAPCHAIN, HANDLE_KEY(handle));
    return swapchain ? swapchain->first_id : 0;
}

static void log_swapchain_end(struct device *device, uint64_t id)
{
    uint8_t storage[VARINT_SIZE_MAX];
    const struct attribute destroyed =
        attribute_from_numbers(ATTRIBUTE_DESTROYED, &(uint64_t){os_monotonic_ns()}, 1, storage);
    object_log_add(&device->object_log,
                   &(struct capture_object){id, CAPTURE_OBJECT_SWAPCHAIN, 1, &destroyed});
}

void resources_remove_swapchain(struct device *device, VkSwapchainKHR handle)
{
    struct object_table *objects = &device->objects;
    const struct object *swapchain = object_find(objects, OBJECT_SWAPCHAIN, HANDLE_KEY(handle));
    if (!swapchain)
        return;
    log_swapchain_end(device, swapchain->first_id);
    uint64_t next = swapchain->next_image;
    for (const struct object *image; (image = object_find(objects, OBJECT_IMAGE, next));) {
        uint64_t forgotten = next;
        next = image->next_image;
        object_forget(objects, OBJECT_IMAGE, forgotten);
    }
    object_forget(objects, OBJECT_SWAPCHAIN, HANDLE_KEY(handle));
}

static VKAPI_ATTR VkResult VKAPI_CALL get_swapchain_images(VkDevice handle, VkSwapchainKHR owner,
                                                           uint32_t *count, VkImage *images)
{
    static os_mutex lock = OS_MUTEX_INITIALIZER; /* several threads may ask for the same images */
    struct device *device = device_find(handle);
    struct object_table *objects = &device->objects;
    VkResult result = device->vk.GetSwapchainImagesKHR(handle, owner, count, images);
    struct object *swapchain = object_find(objects, OBJECT_SWAPCHAIN, HANDLE_KEY(owner));
    if (result < VK_SUCCESS || !images || !swapchain)
        return result;
    os_mutex_lock(&lock);
    for (uint32_t i = 0; i < *count; i++) {
        uint64_t key = HANDLE_KEY(images[i]);
        struct object *image =
            object_find(objects, OBJECT_IMAGE, key) ? NULL : object_create_optional();
        if (!image)
            continue;
        image->format = swapchain->format;
        image->layers = swapchain->layers;
        image->place = MEMORY_DEVICE;
        image->next_image = swapchain->next_image;
        if (object_register(objects, OBJECT_IMAGE, key, image))
            swapchain->next_image = key;
    }
    os_mutex_unlock(&lock);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_buffer(VkDevice handle, VkBuffer buffer,
                                                 const VkAllocationCallbacks *allocator)
{
    struct device *device = device_find(handle);
    memory_log_destroy(&device->memory_log, CAPTURE_OBJECT_BUFFER, HANDLE_KEY(buffer));
    object_forget(&device->objects, OBJECT_BUFFER, HANDLE_KEY(buffer));
    device->vk.DestroyBuffer(handle, buffer, allocator);
}

static VKAPI_ATTR void VKAPI_CALL destroy_image(VkDevice handle, VkImage image,
                                                const VkAllocationCallbacks *allocator)
{
    struct device *device = device_find(handle);
    memory_log_destroy(&device->memory_log, CAPTURE_OBJECT_IMAGE, HANDLE_KEY(image));
    object_forget(&device->objects, OBJECT_IMAGE, HANDLE_KEY(image));
    device->vk.DestroyImage(handle, image, allocator);
}

const struct hook resource_hooks[] = {
    HOOK("vkCreateBuffer", create_buffer),
    HOOK("vkDestroyBuffer", destroy_buffer),
    HOOK("vkCreateImage", create_image),
    HOOK("vkDestroyImage", destroy_image),
    HOOK("vkBindBufferMemory", bind_buffer),
    HOOK("vkBindBufferMemory2", bind_buffers),
    HOOK("vkBindBufferMemory2KHR", bind_buffers_khr),
    HOOK("vkBindImageMemory", bind_image),
    HOOK("vkBindImageMemory2", bind_images),
    HOOK("vkBindImageMemory2KHR", bind_images_khr),
    HOOK("vkGetSwapchainImagesKHR", get_swapchain_images),
    {0},
};
