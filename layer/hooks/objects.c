/* Hooks for render passes, image views and query pools, and for the names of objects. */
#include "layer/device/chain.h"
#include "layer/device/name_builder.h"
#include "layer/hooks/hooked_device.h"
#include "layer/hooks/hooks.h"
#include "layer/record/late_name.h"
#include "layer/submit/queue.h"

/*
 * A query takes one slot per view, so without the subpasses' view masks the layer's queries would
 * overlap. Creation therefore fails if the render pass cannot be tracked.
 */
static VkResult track_render_pass(struct device *device, VkRenderPass handle, struct object *pass,
                                  const VkAllocationCallbacks *allocator)
{
    if (object_register(&device->objects, OBJECT_RENDER_PASS, HANDLE_KEY(handle), pass))
        return VK_SUCCESS;
    device->vk.DestroyRenderPass(device->handle, handle, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

struct attachments {
    struct name_builder formats;
    uint32_t samples;
};

static void add_attachment(struct attachments *attachments, VkFormat format, uint32_t samples)
{
    name_builder_join_format(&attachments->formats, format);
    if (samples > attachments->samples)
        attachments->samples = samples;
}

/* A macro, because `given` is a VkSubpassDescription or a VkSubpassDescription2. */
#define NOTE_ATTACHMENTS(subpass, given)                                              \
    do {                                                                              \
        (subpass)->has_depth_stencil =                                                \
            (given)->pDepthStencilAttachment &&                                       \
            (given)->pDepthStencilAttachment->attachment != VK_ATTACHMENT_UNUSED;     \
        for (uint32_t color = 0; color < (given)->colorAttachmentCount; color++)      \
            (subpass)->has_color |=                                                   \
                (given)->pColorAttachments[color].attachment != VK_ATTACHMENT_UNUSED; \
    } while (0)

static VKAPI_ATTR VkResult VKAPI_CALL create_render_pass(VkDevice handle,
                                                         const VkRenderPassCreateInfo *info,
                                                         const VkAllocationCallbacks *allocator,
                                                         VkRenderPass *created)
{
    struct device *device = device_find(handle);
    VkResult result = device->vk.CreateRenderPass(handle, info, allocator, created);
    if (result != VK_SUCCESS)
        return result;
    struct attachments attachments = {.samples = 1};
    for (uint32_t i = 0; i < info->attachmentCount; i++)
        add_attachment(&attachments, info->pAttachments[i].format, info->pAttachments[i].samples);
    struct object *pass = object_create(attachments.formats.text, info->subpassCount);
    const VkRenderPassMultiviewCreateInfo *multiview =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    for (uint32_t i = 0; pass && i < info->subpassCount; i++) {
        pass->samples = attachments.samples;
        pass->subpasses[i].view_mask =
            multiview && i < multiview->subpassCount ? multiview->pViewMasks[i] : 0;
        NOTE_ATTACHMENTS(&pass->subpasses[i], &info->pSubpasses[i]);
    }
    return track_render_pass(device, *created, pass, allocator);
}

static VkResult create_render_pass2_with(PFN_vkCreateRenderPass2 create, struct device *device,
                                         const VkRenderPassCreateInfo2 *info,
                                         const VkAllocationCallbacks *allocator,
                                         VkRenderPass *created)
{
    VkResult result = create(device->handle, info, allocator, created);
    if (result != VK_SUCCESS)
        return result;
    struct attachments attachments = {.samples = 1};
    for (uint32_t i = 0; i < info->attachmentCount; i++)
        add_attachment(&attachments, info->pAttachments[i].format, info->pAttachments[i].samples);
    struct object *pass = object_create(attachments.formats.text, info->subpassCount);
    for (uint32_t i = 0; pass && i < info->subpassCount; i++) {
        pass->samples = attachments.samples;
        pass->subpasses[i].view_mask = info->pSubpasses[i].viewMask;
        NOTE_ATTACHMENTS(&pass->subpasses[i], &info->pSubpasses[i]);
    }
    return track_render_pass(device, *created, pass, allocator);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_render_pass2(VkDevice handle,
                                                          const VkRenderPassCreateInfo2 *info,
                                                          const VkAllocationCallbacks *allocator,
                                                          VkRenderPass *created)
{
    struct device *device = device_find(handle);
    return create_render_pass2_with(device->vk.CreateRenderPass2, device, info, allocator, created);
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_render_pass2_khr(VkDevice handle, const VkRenderPassCreateInfo2 *info,
                        const VkAllocationCallbacks *allocator, VkRenderPass *created)
{
    struct device *device = device_find(handle);
    return create_render_pass2_with(device->vk.CreateRenderPass2KHR, device, info, allocator,
                                    created);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_view(VkDevice handle,
                                                  const VkImageViewCreateInfo *info,
                                                  const VkAllocationCallbacks *allocator,
                                                  VkImageView *created)
{
    struct device *device = device_find(handle);
    VkResult result = device->vk.CreateImageView(handle, info, allocator, created);
    if (result != VK_SUCCESS)
        return result;
    struct name_builder format;
    name_builder_init(&format);
    name_builder_join_format(&format, info->format);
    struct object *view = object_create(format.text, 0);
    const struct object *image =
        object_find(&device->objects, OBJECT_IMAGE, HANDLE_KEY(info->image));
    if (view && image)
        view->samples = image->samples;
    object_register(&device->objects, OBJECT_IMAGE_VIEW, HANDLE_KEY(*created), view);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_query_pool(VkDevice handle,
                                                        const VkQueryPoolCreateInfo *info,
                                                        const VkAllocationCallbacks *allocator,
                                                        VkQueryPool *created)
{
    struct device *device = device_find(handle);
    VkResult result = device->vk.CreateQueryPool(handle, info, allocator, created);
    if (result != VK_SUCCESS)
        return result;
    struct object *pool = object_create("", 0);
    if (pool)
        pool->query_type = info->queryType;
    if (object_register(&device->objects, OBJECT_QUERY_POOL, HANDLE_KEY(*created), pool))
        return VK_SUCCESS;
    /* Without the pool's type, the layer could not end its own query before the program's
     * begins. */
    device->vk.DestroyQueryPool(handle, *created, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

DESTROY_HOOK(destroy_render_pass, VkRenderPass, DestroyRenderPass, OBJECT_RENDER_PASS)
DESTROY_HOOK(destroy_view, VkImageView, DestroyImageView, OBJECT_IMAGE_VIEW)
DESTROY_HOOK(destroy_query_pool, VkQueryPool, DestroyQueryPool, OBJECT_QUERY_POOL)

static void set_name(struct device *device, VkObjectType type, uint64_t handle, const char *text)
{
    if (type == VK_OBJECT_TYPE_COMMAND_BUFFER) {
        struct recorder *r = map_find(&recorders, handle);
        if (r)
            late_name_set(r, text);
        return;
    }
    if (type == VK_OBJECT_TYPE_QUEUE) {
        struct queue *queue = map_find(&hooked_device_of(device)->queues_by_handle, handle);
        if (queue)
            given_name_set(&queue->name, text);
        return;
    }
    enum capture_object_type logged = type == VK_OBJECT_TYPE_DEVICE_MEMORY ? CAPTURE_OBJECT_MEMORY
                                      : type == VK_OBJECT_TYPE_BUFFER      ? CAPTURE_OBJECT_BUFFER
                                      : type == VK_OBJECT_TYPE_IMAGE       ? CAPTURE_OBJECT_IMAGE
                                                                     : CAPTURE_OBJECT_TYPE_COUNT;
    if (logged != CAPTURE_OBJECT_TYPE_COUNT) {
        memory_log_name(&device->memory_log, logged, handle, text);
        return;
    }
    enum object_type ours = type == VK_OBJECT_TYPE_PIPELINE        ? OBJECT_PIPELINE
                            : type == VK_OBJECT_TYPE_SHADER_MODULE ? OBJECT_SHADER_MODULE
                            : type == VK_OBJECT_TYPE_SHADER_EXT    ? OBJECT_SHADER
                            : type == VK_OBJECT_TYPE_RENDER_PASS   ? OBJECT_RENDER_PASS
                                                                   : OBJECT_TYPE_COUNT;
    if (ours == OBJECT_TYPE_COUNT)
        return;
    /* The pipeline's creation was deferred, or a command that this build does not know created
     * it. */
    if (ours == OBJECT_PIPELINE && !object_find(&device->objects, ours, handle))
        object_register(&device->objects, ours, handle, object_create("unnamed", 0));
    struct object *object = object_find(&device->objects, ours, handle);
    if (object)
        object_set_name(&device->objects, ours, object, text);
}

static VKAPI_ATTR VkResult VKAPI_CALL set_utils_name(VkDevice handle,
                                                     const VkDebugUtilsObjectNameInfoEXT *info)
{
    struct device *device = device_find(handle);
    set_name(device, info->objectType, info->objectHandle, info->pObjectName);
    return device->vk.SetDebugUtilsObjectNameEXT(handle, info);
}

static VKAPI_ATTR VkResult VKAPI_CALL set_marker_name(VkDevice handle,
                                                      const VkDebugMarkerObjectNameInfoEXT *info)
{
    struct device *device = device_find(handle);
    /* VkDebugReportObjectTypeEXT and VkObjectType have the same values for the types of Vulkan
     * 1.0. */
    set_name(device, (VkObjectType)info->objectType, info->object, info->pObjectName);
    return device->vk.DebugMarkerSetObjectNameEXT(handle, info);
}

const struct hook object_hooks[] = {
    HOOK("vkCreateRenderPass", create_render_pass),
    HOOK("vkCreateRenderPass2", create_render_pass2),
    HOOK("vkCreateRenderPass2KHR", create_render_pass2_khr),
    HOOK("vkDestroyRenderPass", destroy_render_pass),
    HOOK("vkCreateImageView", create_view),
    HOOK("vkDestroyImageView", destroy_view),
    HOOK("vkCreateQueryPool", create_query_pool),
    HOOK("vkDestroyQueryPool", destroy_query_pool),
    HOOK("vkSetDebugUtilsObjectNameEXT", set_utils_name),
    HOOK("vkDebugMarkerSetObjectNameEXT", set_marker_name),
    {0},
};
