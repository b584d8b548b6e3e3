/* Hooks for VK_EXT_host_image_copy. The CPU does these copies, so they are calls and no scopes. */
#include "layer/hooks/hooks.h"
#include "layer/record/transfer.h"

static struct call begin_copy(struct device *device, enum call_type type, struct transfer transfer)
{
    atomic_fetch_add_explicit(&device->cost.host_image_copies, 1, memory_order_relaxed);
    struct call call = call_begin(type);
    if (!transfer.has_unknown_size)
        call_set_bytes(&call, transfer.bytes);
    return call;
}

/* A region names the texels that it copies by its members `subresource` and `size`. */
#define COPY_HOOK(Command, Info, type, image, subresource, size)                            \
    static VKAPI_ATTR VkResult VKAPI_CALL copy_##Command(VkDevice handle, const Info *info) \
    {                                                                                       \
        struct device *device = device_find(handle);                                        \
        const struct object *copied =                                                       \
            object_find(&device->objects, OBJECT_IMAGE, HANDLE_KEY(info->image));           \
        struct transfer transfer = {0};                                                     \
        for (uint32_t i = 0; i < info->regionCount; i++) {                                  \
            transfer_add_image_region(&transfer, copied, &info->pRegions[i].subresource,    \
                                      info->pRegions[i].size);                              \
        }                                                                                   \
        struct call call = begin_copy(device, type, transfer);                              \
        return call_log_add(&device->calls, &call, device->vk.Command(handle, info));       \
    }

#define COPY_HOOKS(Command, ...) \
    COPY_HOOK(Command, __VA_ARGS__) COPY_HOOK(Command##EXT, __VA_ARGS__)

COPY_HOOKS(CopyMemoryToImage, VkCopyMemoryToImageInfoEXT, CALL_COPY_MEMORY_TO_IMAGE, dstImage,
           imageSubresource, imageExtent)
COPY_HOOKS(CopyImageToMemory, VkCopyImageToMemoryInfoEXT, CALL_COPY_IMAGE_TO_MEMORY, srcImage,
           imageSubresource, imageExtent)
COPY_HOOKS(CopyImageToImage, VkCopyImageToImageInfoEXT, CALL_COPY_IMAGE_TO_IMAGE, srcImage,
           srcSubresource, extent)

const struct hook host_copy_hooks[] = {
    HOOK("vkCopyMemoryToImage", copy_CopyMemoryToImage),
    HOOK("vkCopyMemoryToImageEXT", copy_CopyMemoryToImageEXT),
    HOOK("vkCopyImageToMemory", copy_CopyImageToMemory),
    HOOK("vkCopyImageToMemoryEXT", copy_CopyImageToMemoryEXT),
    HOOK("vkCopyImageToImage", copy_CopyImageToImage),
    HOOK("vkCopyImageToImageEXT", copy_CopyImageToImageEXT),
    {0},
};
