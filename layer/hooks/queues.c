/* Hooks for queues, and for the other calls that show where frames end. */
#include "common/os/os.h"
#include "layer/device/chain.h"
#include "layer/device/device.h"
#include "layer/hooks/hooked_device.h"
#include "layer/hooks/hooks.h"
#include "layer/hooks/resources.h"
#include "layer/submit/submit.h"

static struct queue *find_queue(struct device *device, VkQueue handle)
{
    return map_find(&hooked_device_of(device)->queues_by_handle, POINTER_KEY(handle));
}

static void track_queue(struct device *device, uint32_t family, uint32_t index,
                        VkDeviceQueueCreateFlags flags, VkQueue handle)
{
    for (uint32_t i = 0; handle && i < hooked_device_of(device)->queue_count; i++) {
        struct queue *queue = &hooked_device_of(device)->queues[i];
        if (queue->family->index != family || queue->index_in_family != index ||
            queue->flags != flags || find_queue(device, handle))
            continue;
        os_mutex_lock(&queue->lock);
        if (!find_queue(device, handle))
            map_insert(&hooked_device_of(device)->queues_by_handle, POINTER_KEY(handle), queue);
        os_mutex_unlock(&queue->lock);
    }
}

static VKAPI_ATTR void VKAPI_CALL get_queue(VkDevice handle, uint32_t family, uint32_t index,
                                            VkQueue *queue)
{
    struct device *device = device_find(handle);
    device->vk.GetDeviceQueue(handle, family, index, queue);
    track_queue(device, family, index, 0, *queue);
}

static VKAPI_ATTR void VKAPI_CALL get_queue2(VkDevice handle, const VkDeviceQueueInfo2 *info,
                                             VkQueue *queue)
{
    struct device *device = device_find(handle);
    device->vk.GetDeviceQueue2(handle, info, queue);
    track_queue(device, info->queueFamilyIndex, info->queueIndex, info->flags, *queue);
}

static VkResult submit_any(struct device *device, VkQueue handle, const struct batches *batches,
                           VkFence fence)
{
    struct queue *queue = find_queue(device, handle);
    if (!queue)
        return batches_submit(batches, device, handle, fence);
    bool has_work;
    VkResult result = submit_batches(queue, handle, batches, fence, &has_work);
    if (has_work)
        worker_start(device->worker);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, uint32_t count,
                                             const VkSubmitInfo *infos, VkFence fence)
{
    return submit_any(device_find(queue), queue, &(struct batches){count, infos, NULL, NULL},
                      fence);
}

static VKAPI_ATTR VkResult VKAPI_CALL submit2(VkQueue queue, uint32_t count,
                                              const VkSubmitInfo2 *infos, VkFence fence)
{
    struct device *device = device_find(queue);
    struct batches batches = {count, NULL, infos, device->vk.QueueSubmit2};
    return submit_any(device, queue, &batches, fence);
}

static VKAPI_ATTR VkResult VKAPI_CALL submit2_khr(VkQueue queue, uint32_t count,
                                                  const VkSubmitInfo2 *infos, VkFence fence)
{
    struct device *device = device_find(queue);
    struct batches batches = {count, NULL, infos, device->vk.QueueSubmit2KHR};
    return submit_any(device, queue, &batches, fence);
}

static VKAPI_ATTR VkResult VKAPI_CALL present(VkQueue handle, const VkPresentInfoKHR *info)
{
    struct device *device = device_find(handle);
    struct queue *queue = find_queue(device, handle);
    uint64_t begin_ns = call_log_begin_queue_call(&device->calls);
    struct arena arena = {0};
    VkPresentInfoKHR shown = *info;
    features_hide_frame_boundary(&device->features, &arena, &shown.pNext);
    VkResult result = device_check(device, device->vk.QueuePresentKHR(handle, &shown));
    call_log_add(&device->calls,
                 &(struct call){.type = CALL_PRESENT,
                                .begin_ns = begin_ns,
                                .object = resources_swapchain_id(device, info->pSwapchains[0])},
                 result);
    arena_finish(&arena);
    if (queue)
        submit_note(queue, windows_of_present(&device->windows, info), info->pNext, begin_ns);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL bind_sparse(VkQueue handle, uint32_t count,
                                                  const VkBindSparseInfo *infos, VkFence fence)
{
    struct device *device = device_find(handle);
    struct queue *queue = find_queue(device, handle);
    uint64_t begin_ns = call_log_begin_queue_call(&device->calls);
    struct arena arena = {0};
    VkBindSparseInfo *shown = device->features.provides_frame_boundary
                                  ? arena_copy(&arena, infos, count * sizeof(*infos))
                                  : NULL;
    for (uint32_t i = 0; shown && i < count; i++)
        features_hide_frame_boundary(&device->features, &arena, &shown[i].pNext);
    VkResult result = device->vk.QueueBindSparse(handle, count, shown ? shown : infos, fence);
    arena_finish(&arena);
    for (uint32_t i = 0; queue && result == VK_SUCCESS && i < count; i++) {
        resources_bind_sparse(device, &infos[i]);
        if (chain_find(infos[i].pNext, VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT))
            submit_note(queue, 0, infos[i].pNext, begin_ns);
    }
    return device_check(device, result);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_swapchain(VkDevice handle,
                                                       const VkSwapchainCreateInfoKHR *info,
                                                       const VkAllocationCallbacks *allocator,
                                                       VkSwapchainKHR *swapchain)
{
    struct device *device = device_find(handle);
    struct call call = call_begin(CALL_CREATE_SWAPCHAIN);
    VkResult result = device->vk.CreateSwapchainKHR(handle, info, allocator, swapchain);
    if (result == VK_SUCCESS) {
        windows_add_swapchain(&device->windows, *swapchain, info);
        resources_add_swapchain(device, *swapchain, info);
        call.object = resources_swapchain_id(device, *swapchain);
    }
    return call_log_add(&device->calls, &call, result);
}

static VKAPI_ATTR void VKAPI_CALL destroy_swapchain(VkDevice handle, VkSwapchainKHR swapchain,
                                                    const VkAllocationCallbacks *allocator)
{
    struct device *device = device_find(handle);
    windows_remove_swapchain(&device->windows, swapchain);
    resources_remove_swapchain(device, swapchain);
    device->vk.DestroySwapchainKHR(handle, swapchain, allocator);
}

/* Returns the next layer's functions. */
static const struct device_dispatch *add_label(VkQueue handle, enum op_type type, const char *name)
{
    struct device *device = device_find(handle);
    struct queue *queue = find_queue(device, handle);
    if (queue)
        submit_label(queue, type, name);
    return &device->vk;
}

static VKAPI_ATTR void VKAPI_CALL begin_label(VkQueue queue, const VkDebugUtilsLabelEXT *label)
{
    add_label(queue, OP_BEGIN, label->pLabelName)->QueueBeginDebugUtilsLabelEXT(queue, label);
}

static VKAPI_ATTR void VKAPI_CALL end_label(VkQueue queue)
{
    add_label(queue, OP_END, NULL)->QueueEndDebugUtilsLabelEXT(queue);
}

static VKAPI_ATTR void VKAPI_CALL insert_label(VkQueue queue, const VkDebugUtilsLabelEXT *label)
{
    add_label(queue, OP_MARK, label->pLabelName)->QueueInsertDebugUtilsLabelEXT(queue, label);
}

const struct hook queue_hooks[] = {
    HOOK("vkGetDeviceQueue", get_queue),
    HOOK("vkGetDeviceQueue2", get_queue2),
    HOOK("vkQueueSubmit", submit),
    HOOK("vkQueueSubmit2", submit2),
    HOOK("vkQueueSubmit2KHR", submit2_khr),
    HOOK("vkQueuePresentKHR", present),
    HOOK("vkQueueBindSparse", bind_sparse),
    HOOK("vkCreateSwapchainKHR", create_swapchain),
    HOOK("vkDestroySwapchainKHR", destroy_swapchain),
    HOOK("vkQueueBeginDebugUtilsLabelEXT", begin_label),
    HOOK("vkQueueEndDebugUtilsLabelEXT", end_label),
    HOOK("vkQueueInsertDebugUtilsLabelEXT", insert_label),
    {0},
};
