/*
 * Hooks for buffers and images. They note the sizes and formats from which the bytes of a
 * transfer follow, and whether each resource lies in host or in device memory.
 */
#include "layer/hooks/resources.h"

#include "common/format/attribute.h"
#include "layer/hooks/hooks.h"

static VKAPI_ATTR VkResult VKAPI_CALL create_buffer(VkDevice handle, const VkBufferCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkBuffer *created)
{
    struct device *device = device_find(handle);
    VkResult result = device->vk.CreateBuffer(handle, info, allocator, created);
    /* The usage may also be in the chain. */
    bool is_needed =
        info->pNext ||
        (info->usage & (VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT));
    struct object *buffer = result == VK_SUCCESS && is_needed ? object_create_optional() : NULL;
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

static void note_binding(struct device *device, enum object_type type, uint64_t handle,
                         VkDeviceMemory bound)
{
    struct object *resource = object_find(&device->objects, type, handle);
    const struct object *memory = object_find(&device->objects, OBJECT_MEMORY, HANDLE_KEY(bound));
    if (!resource)
        return;
    /* Only an image that takes its memory from a swapchain is bound to none. */
    enum memory_place place = memory ? memory->place : bound ? MEMORY_UNKNOWN : MEMORY_DEVICE;
    /* The planes of an image may be bound one by one. */
    resource->place = resource->is_bound && resource->place != place ? MEMORY_UNKNOWN : place;
    resource->is_bound = true;
}

static VKAPI_ATTR VkResult VKAPI_CALL bind_buffer(VkDevice handle, VkBuffer buffer,
                                                  VkDeviceMemory memory, VkDeviceSize offset)
{
    struct device *device = device_find(handle);
    VkResult result = device->vk.BindBufferMemory(handle, buffer, memory, offset);
    if (result == VK_SUCCESS)
        note_binding(device, OBJECT_BUFFER, HANDLE_KEY(buffer), memory);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL bind_image(VkDevice handle, VkImage image,
                                                 VkDeviceMemory memory, VkDeviceSize offset)
{
    struct device *device = device_find(handle);
    VkResult result = device->vk.BindImageMemory(handle, image, memory, offset);
    if (result == VK_SUCCESS)
        note_binding(device, OBJECT_IMAGE, HANDLE_KEY(image), memory);
    return result;
}

#define BIND2_HOOK(function, Bind, Info, type, member)                                \
    static VKAPI_ATTR VkResult VKAPI_CALL function(VkDevice handle, uint32_t count,   \
                                                   const Info *infos)                 \
    {                                                                                 \
        struct device *device = device_find(handle);                                  \
        VkResult result = device->vk.Bind(handle, count, infos);                      \
        for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++)                  \
            note_binding(device, type, HANDLE_KEY(infos[i].member), infos[i].memory); \
        return result;                                                                \
    }

BIND2_HOOK(bind_buffers, BindBufferMemory2, VkBindBufferMemoryInfo, OBJECT_BUFFER, buffer)
BIND2_HOOK(bind_buffers_khr, BindBufferMemory2KHR, VkBindBufferMemoryInfo, OBJECT_BUFFER, buffer)
BIND2_HOOK(bind_images, BindImageMemory2, VkBindImageMemoryInfo, OBJECT_IMAGE, image)
BIND2_HOOK(bind_images_khr, BindImageMemory2KHR, VkBindImageMemoryInfo, OBJECT_IMAGE, image)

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
    uint8_t storage[2][ARRAY_LENGTH(extent) * VARINT_SIZE_MAX];
    const struct attribute attributes[] = {
        attribute_from_numbers(ATTRIBUTE_EXTENT, extent, ARRAY_LENGTH(extent), storage[0]),
        attribute_from_numbers(ATTRIBUTE_PRESENT_MODE, &(uint64_t){info->presentMode}, 1,
                               storage[1]),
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

void resources_remove_swapchain(struct device *device, VkSwapchainKHR handle)
{
    struct object_table *objects = &device->objects;
    const struct object *swapchain = object_find(objects, OBJECT_SWAPCHAIN, HANDLE_KEY(handle));
    uint64_t next = swapchain ? swapchain->next_image : 0;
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

DESTROY_HOOK(destroy_buffer, VkBuffer, DestroyBuffer, OBJECT_BUFFER)
DESTROY_HOOK(destroy_image, VkImage, DestroyImage, OBJECT_IMAGE)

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
