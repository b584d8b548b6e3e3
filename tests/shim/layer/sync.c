/* Fences and semaphores. On a simulated device the driver gives only their handles. */
#include "shim.h"

#include <time.h>

#define NS_PER_SECOND 1000000000U

struct wait {
    VkObjectType type;
    uint32_t count;
    const uint64_t *handles;
    const uint64_t *values; /* NULL for fences */
    bool any;
};

static bool wait_is_over(const struct wait *wait)
{
    uint32_t reached = 0;
    for (uint32_t i = 0; i < wait->count; i++) {
        const struct sync_object *signal = object_find(wait->type, wait->handles[i]);
        reached += signal->value >= (wait->values ? wait->values[i] : 1);
    }
    return wait->any ? reached > 0 : reached == wait->count;
}

static VkResult wait_for(VkDevice handle, const struct wait *wait, uint64_t timeout_ns)
{
    const uint64_t longest_ns = UINT64_C(3600) * NS_PER_SECOND;
    uint64_t end_ns = host_now_ns() + (timeout_ns < longest_ns ? timeout_ns : longest_ns);
    struct device *device = device_of(handle);
    VkResult result = VK_SUCCESS;
    pthread_mutex_lock(&shim_lock);
    while (result == VK_SUCCESS && !wait_is_over(wait)) {
        uint64_t now_ns = host_now_ns();
        if (device->lost && !device_hides_loss(device)) {
            result = VK_ERROR_DEVICE_LOST;
        } else if (now_ns >= end_ns) {
            result = VK_TIMEOUT;
        } else {
            struct timespec end = {(time_t)(end_ns / NS_PER_SECOND),
                                   (long)(end_ns % NS_PER_SECOND)};
            pthread_cond_timedwait(&device->changed, &shim_lock, &end);
        }
    }
    for (uint32_t i = 0; result == VK_SUCCESS && timeout_ns && i < wait->count; i++) {
        const struct sync_object *signal = object_find(wait->type, wait->handles[i]);
        host_sleep_until(signal->signal_ns);
    }
    pthread_mutex_unlock(&shim_lock);
    return result;
}

static VkResult VKAPI_CALL shim_CreateFence(VkDevice handle, const VkFenceCreateInfo *info,
                                            const VkAllocationCallbacks *allocator, VkFence *out)
{
    struct device *device = device_of(handle);
    if (should_inject_fault(device, "vkCreateFence"))
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkResult result = device->next.CreateFence(handle, info, allocator, out);
    if (result == VK_SUCCESS) {
        struct sync_object *fence =
            object_create(device, VK_OBJECT_TYPE_FENCE, (uint64_t)*out, sizeof *fence);
        fence->value = (info->flags & VK_FENCE_CREATE_SIGNALED_BIT) != 0;
    }
    return result;
}

static struct sync_object *reset_fence(VkFence handle)
{
    pthread_mutex_lock(&shim_lock);
    struct sync_object *fence = object_find(VK_OBJECT_TYPE_FENCE, (uint64_t)handle);
    if (fence && fence->pending && !fence->object.device->lost)
        violation("in-use", "a fence is reset or destroyed while it is in a queue");
    if (fence)
        fence->value = 0;
    pthread_mutex_unlock(&shim_lock);
    return fence;
}

static void VKAPI_CALL shim_DestroyFence(VkDevice handle, VkFence fence,
                                         const VkAllocationCallbacks *allocator)
{
    pthread_mutex_lock(&shim_lock);
    object_destroy(reset_fence(fence));
    pthread_mutex_unlock(&shim_lock);
    device_of(handle)->next.DestroyFence(handle, fence, allocator);
}

static VkResult VKAPI_CALL shim_ResetFences(VkDevice handle, uint32_t count, const VkFence *fences)
{
    const struct object *first = object_find(VK_OBJECT_TYPE_FENCE, (uint64_t)fences[0]);
    if (!first->exempt && should_inject_fault(device_of(handle), "vkResetFences"))
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    for (uint32_t i = 0; i < count; i++)
        reset_fence(fences[i]);
    return VK_SUCCESS;
}

static VkResult VKAPI_CALL shim_WaitForFences(VkDevice handle, uint32_t count,
                                              const VkFence *fences, VkBool32 all,
                                              uint64_t timeout_ns)
{
    struct wait wait = {VK_OBJECT_TYPE_FENCE, count, (const uint64_t *)fences, NULL, !all};
    return wait_for(handle, &wait, timeout_ns);
}

static VkResult VKAPI_CALL shim_GetFenceStatus(VkDevice handle, VkFence fence)
{
    VkResult result = shim_WaitForFences(handle, 1, &fence, VK_TRUE, 0);
    return result == VK_TIMEOUT ? VK_NOT_READY : result;
}

static VkResult VKAPI_CALL shim_CreateSemaphore(VkDevice handle, const VkSemaphoreCreateInfo *info,
                                                const VkAllocationCallbacks *allocator,
                                                VkSemaphore *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->next.CreateSemaphore(handle, info, allocator, out);
    if (result != VK_SUCCESS)
        return result;
    const VkSemaphoreTypeCreateInfo *type =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
    struct sync_object *semaphore =
        object_create(device, VK_OBJECT_TYPE_SEMAPHORE, (uint64_t)*out, sizeof *semaphore);
    semaphore->is_timeline = type && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE;
    semaphore->value = type ? type->initialValue : 0;
    return VK_SUCCESS;
}

static void VKAPI_CALL shim_DestroySemaphore(VkDevice handle, VkSemaphore semaphore,
                                             const VkAllocationCallbacks *allocator)
{
    object_destroy(object_find(VK_OBJECT_TYPE_SEMAPHORE, (uint64_t)semaphore));
    device_of(handle)->next.DestroySemaphore(handle, semaphore, allocator);
}

static VkResult VKAPI_CALL shim_SignalSemaphore(VkDevice handle, const VkSemaphoreSignalInfo *info)
{
    pthread_mutex_lock(&shim_lock);
    struct sync_object *semaphore =
        object_find(VK_OBJECT_TYPE_SEMAPHORE, (uint64_t)info->semaphore);
    semaphore->value = info->value;
    pthread_cond_broadcast(&device_of(handle)->changed);
    pthread_mutex_unlock(&shim_lock);
    return VK_SUCCESS;
}

static VkResult VKAPI_CALL shim_WaitSemaphores(VkDevice handle, const VkSemaphoreWaitInfo *info,
                                               uint64_t timeout_ns)
{
    struct wait wait = {VK_OBJECT_TYPE_SEMAPHORE, info->semaphoreCount,
                        (const uint64_t *)info->pSemaphores, info->pValues,
                        info->flags & VK_SEMAPHORE_WAIT_ANY_BIT};
    return wait_for(handle, &wait, timeout_ns);
}

static VkResult VKAPI_CALL shim_GetSemaphoreCounterValue(VkDevice handle, VkSemaphore semaphore,
                                                         uint64_t *value)
{
    (void)handle;
    pthread_mutex_lock(&shim_lock);
    *value =
        ((struct sync_object *)object_find(VK_OBJECT_TYPE_SEMAPHORE, (uint64_t)semaphore))->value;
    pthread_mutex_unlock(&shim_lock);
    return VK_SUCCESS;
}

const struct hook sync_hooks[] = {
    HOOK(CreateFence, NULL),
    HOOK(DestroyFence, NULL),
    HOOK(CreateSemaphore, NULL),
    HOOK(DestroySemaphore, NULL),
    HOOK(ResetFences, HOOK_SIMULATED),
    HOOK(WaitForFences, HOOK_SIMULATED),
    HOOK(GetFenceStatus, HOOK_SIMULATED),
    HOOK(SignalSemaphore, HOOK_SIMULATED),
    HOOK(WaitSemaphores, HOOK_SIMULATED),
    HOOK(GetSemaphoreCounterValue, HOOK_SIMULATED),
    {0},
};
