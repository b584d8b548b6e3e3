/* Hooks that only record how long the program waits, or polls, for the GPU or the display. */
#include "layer/hooks/hooks.h"
#include "layer/hooks/resources.h"

/* `object_id` may use `device`, which is found by the parameter `handle`. */
#define WAIT_HOOK(Command, type, object_id, parameters, ...)                         \
    static VKAPI_ATTR VkResult VKAPI_CALL wait_##Command parameters                  \
    {                                                                                \
        struct device *device = device_find(handle);                                 \
        if (!device->calls.enabled)                                                  \
            return device->vk.Command(__VA_ARGS__);                                  \
        struct call call = call_begin(type);                                         \
        call.object = (object_id);                                                   \
        return call_log_add(&device->calls, &call, device->vk.Command(__VA_ARGS__)); \
    }

WAIT_HOOK(WaitForFences, CALL_WAIT_FOR_FENCES, 0,
          (VkDevice handle, uint32_t count, const VkFence *fences, VkBool32 all, uint64_t timeout),
          handle, count, fences, all, timeout)
WAIT_HOOK(GetFenceStatus, CALL_GET_FENCE_STATUS, 0, (VkDevice handle, VkFence fence), handle, fence)
WAIT_HOOK(WaitSemaphores, CALL_WAIT_SEMAPHORES, 0,
          (VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout), handle, info,
          timeout)
WAIT_HOOK(WaitSemaphoresKHR, CALL_WAIT_SEMAPHORES, 0,
          (VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout), handle, info,
          timeout)
WAIT_HOOK(GetSemaphoreCounterValue, CALL_GET_SEMAPHORE_VALUE, 0,
          (VkDevice handle, VkSemaphore semaphore, uint64_t *value), handle, semaphore, value)
WAIT_HOOK(GetSemaphoreCounterValueKHR, CALL_GET_SEMAPHORE_VALUE, 0,
          (VkDevice handle, VkSemaphore semaphore, uint64_t *value), handle, semaphore, value)
WAIT_HOOK(QueueWaitIdle, CALL_QUEUE_WAIT_IDLE, 0, (VkQueue handle), handle)
WAIT_HOOK(DeviceWaitIdle, CALL_DEVICE_WAIT_IDLE, 0, (VkDevice handle), handle)
WAIT_HOOK(GetQueryPoolResults, CALL_GET_QUERY_RESULTS, 0,
          (VkDevice handle, VkQueryPool pool, uint32_t first, uint32_t count, size_t size,
           void *results, VkDeviceSize stride, VkQueryResultFlags flags),
          handle, pool, first, count, size, results, stride, flags)
WAIT_HOOK(AcquireNextImageKHR, CALL_ACQUIRE, resources_swapchain_id(device, swapchain),
          (VkDevice handle, VkSwapchainKHR swapchain, uint64_t timeout, VkSemaphore semaphore,
           VkFence fence, uint32_t *index),
          handle, swapchain, timeout, semaphore, fence, index)
WAIT_HOOK(AcquireNextImage2KHR, CALL_ACQUIRE, resources_swapchain_id(device, info->swapchain),
          (VkDevice handle, const VkAcquireNextImageInfoKHR *info, uint32_t *index), handle, info,
          index)
WAIT_HOOK(WaitForPresentKHR, CALL_WAIT_FOR_PRESENT, resources_swapchain_id(device, swapchain),
          (VkDevice handle, VkSwapchainKHR swapchain, uint64_t id, uint64_t timeout), handle,
          swapchain, id, timeout)
WAIT_HOOK(WaitForPresent2KHR, CALL_WAIT_FOR_PRESENT, resources_swapchain_id(device, swapchain),
          (VkDevice handle, VkSwapchainKHR swapchain, const VkPresentWait2InfoKHR *info), handle,
          swapchain, info)

#define WAIT(Command) HOOK("vk" #Command, wait_##Command)

const struct hook wait_hooks[] = {
    WAIT(WaitForFences),
    WAIT(GetFenceStatus),
    WAIT(WaitSemaphores),
    WAIT(WaitSemaphoresKHR),
    WAIT(GetSemaphoreCounterValue),
    WAIT(GetSemaphoreCounterValueKHR),
    WAIT(QueueWaitIdle),
    WAIT(DeviceWaitIdle),
    WAIT(GetQueryPoolResults),
    WAIT(AcquireNextImageKHR),
    WAIT(AcquireNextImage2KHR),
    WAIT(WaitForPresentKHR),
    WAIT(WaitForPresent2KHR),
    {0},
};
