/*
 * Submits. On a simulated device each batch becomes a job in its queue, and one thread acts as the
 * GPU. It runs the first job of any queue whose wait semaphores are signalled, so queues overtake
 * each other as real ones do. Without simulation, the model checks each batch and the driver gets
 * the submit unchanged.
 */
#include "shim.h"

#include <stdlib.h>

#define QUEUES_MAX 32

struct semaphore_use {
    VkSemaphore semaphore;
    uint64_t value;
};

struct job {
    struct job *next;
    bool is_protected, signals_early;
    uint32_t wait_count, signal_count, buffer_count;
    struct semaphore_use *waits, *signals;
    VkCommandBuffer *buffers;
    VkFence fence;
    uint64_t submit_ns;
};

struct queue {
    uintptr_t loader_data; /* a VkQueue points here */
    uint32_t family, index;
    VkDeviceQueueCreateFlags flags;
    struct job *jobs;
};

struct gpu {
    pthread_t thread;
    bool stopping;
    pthread_mutex_t driver_lock;
    VkQueue driver_queue;
    uint32_t queue_count;
    struct queue queues[QUEUES_MAX];
};

static struct job *job_create(uint32_t waits, uint32_t buffers, uint32_t signals)
{
    struct job *job = shim_allocate(sizeof *job);
    job->submit_ns = host_now_ns();
    job->wait_count = waits;
    job->buffer_count = buffers;
    job->signal_count = signals;
    job->waits = shim_allocate(waits * sizeof(struct semaphore_use));
    job->buffers = (VkCommandBuffer *)shim_allocate(buffers * sizeof(VkCommandBuffer));
    job->signals = shim_allocate(signals * sizeof(struct semaphore_use));
    return job;
}

/* Destroys the first job of a list. */
static void job_pop(struct job **list)
{
    struct job *job = *list;
    *list = job->next;
    free(job->waits);
    free((void *)job->buffers);
    free(job->signals);
    free(job);
}

static struct job **job_list_end(struct job **list)
{
    while (*list)
        list = &(*list)->next;
    return list;
}

static struct sync_object *semaphore_of(const struct semaphore_use *use)
{
    return object_find(VK_OBJECT_TYPE_SEMAPHORE, (uint64_t)use->semaphore);
}

static bool job_is_ready(const struct job *job)
{
    for (uint32_t i = 0; i < job->wait_count; i++) {
        const struct sync_object *semaphore = semaphore_of(&job->waits[i]);
        if (semaphore->value < (semaphore->is_timeline ? job->waits[i].value : 1))
            return false;
    }
    return true;
}

static uint64_t job_ready_ns(const struct job *job)
{
    uint64_t ready_ns = job->submit_ns;
    for (uint32_t i = 0; i < job->wait_count; i++) {
        if (semaphore_of(&job->waits[i])->signal_ns > ready_ns)
            ready_ns = semaphore_of(&job->waits[i])->signal_ns;
    }
    return ready_ns;
}

/* When the work so far ends. On a real clock it has ended already. */
static uint64_t gpu_idle_ns(const struct device *device)
{
    return settings_have(&device->settings, "virtual-clock") ? clock_host_ns(device) : 0;
}

static void job_signal(const struct job *job, uint64_t signal_ns)
{
    for (uint32_t i = 0; i < job->wait_count; i++) {
        struct sync_object *semaphore = semaphore_of(&job->waits[i]);
        if (semaphore && !semaphore->is_timeline)
            semaphore->value = 0;
    }
    for (uint32_t i = 0; i < job->signal_count; i++) {
        struct sync_object *semaphore = semaphore_of(&job->signals[i]);
        semaphore->value = semaphore->is_timeline ? job->signals[i].value : 1;
        semaphore->signal_ns = signal_ns;
    }
    struct sync_object *fence = object_find(VK_OBJECT_TYPE_FENCE, (uint64_t)job->fence);
    if (fence) {
        fence->value = 1;
        fence->signal_ns = signal_ns;
        fence->pending = false;
    }
}

void gpu_pause(struct device *device)
{
    pthread_mutex_lock(&device->gpu->driver_lock);
}

void gpu_resume(struct device *device)
{
    pthread_mutex_unlock(&device->gpu->driver_lock);
}

/*
 * The model runs just ahead of the driver, one command buffer at a time, so that the next command
 * buffer can copy the results that the model writes into buffers. The caller holds shim_lock, which
 * is released while the job runs.
 */
static void job_execute(struct device *device, const struct job *job)
{
    struct execution execution = {.device = device};
    clock_start_submit(device, job_ready_ns(job));
    pthread_mutex_unlock(&shim_lock);
    gpu_pause(device);
    for (uint32_t i = 0; i < job->buffer_count; i++) {
        execution_run(&execution, job->buffers[i]);
        VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              .commandBufferCount = 1,
                              .pCommandBuffers = &job->buffers[i]};
        if (device->next.QueueSubmit(device->gpu->driver_queue, 1, &batch, VK_NULL_HANDLE) ||
            device->next.QueueWaitIdle(device->gpu->driver_queue))
            abort();
    }
    execution_end(&execution);
    gpu_resume(device);
    if (!settings_have(&device->settings, "virtual-clock"))
        host_sleep_until(clock_host_ns(device));
    pthread_mutex_lock(&shim_lock);
    device->totals.copies_without_barrier += execution.copy_needs_barrier;
    device->totals.command_buffers += job->buffer_count;
    device->totals.early_signals += job->signals_early;
}

static void run_first_job(struct device *device, struct queue *queue)
{
    const struct job *job = queue->jobs;
    if (job->buffer_count && !device->lost) {
        device->lost = ++device->totals.submits == device->settings.lose_at_submit;
        if (!device->lost)
            job_execute(device, job);
    }
    if (!device->lost || device_hides_loss(device))
        job_signal(job, gpu_idle_ns(device));
    job_pop(&queue->jobs);
    pthread_cond_broadcast(&device->changed);
}

static void *gpu_main(void *argument)
{
    struct device *device = argument;
    struct gpu *gpu = device->gpu;
    pthread_mutex_lock(&shim_lock);
    while (!gpu->stopping) {
        bool ran = false;
        for (uint32_t i = 0; i < gpu->queue_count; i++) {
            struct queue *queue = &gpu->queues[i];
            if (queue->jobs && (device->lost || job_is_ready(queue->jobs))) {
                run_first_job(device, queue);
                ran = true;
            }
        }
        if (!ran)
            pthread_cond_wait(&device->changed, &shim_lock);
    }
    pthread_mutex_unlock(&shim_lock);
    return NULL;
}

void gpu_create(struct device *device, const VkDeviceCreateInfo *info)
{
    struct gpu *gpu = device->gpu = shim_allocate(sizeof *gpu);
    pthread_mutex_init(&gpu->driver_lock, NULL);
    device->next.GetDeviceQueue(device->handle, 0, 0, &gpu->driver_queue);
    *(uintptr_t *)gpu->driver_queue = (uintptr_t)device->object.handle;
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
        const VkDeviceQueueCreateInfo *wanted = &info->pQueueCreateInfos[i];
        for (uint32_t j = 0; j < wanted->queueCount && gpu->queue_count < QUEUES_MAX; j++) {
            gpu->queues[gpu->queue_count++] =
                (struct queue){.loader_data = (uintptr_t)device->object.handle,
                               .family = wanted->queueFamilyIndex,
                               .index = j,
                               .flags = wanted->flags};
        }
    }
    if (pthread_create(&gpu->thread, NULL, gpu_main, device) != 0)
        abort();
}

void gpu_destroy(struct device *device)
{
    struct gpu *gpu = device->gpu;
    if (!gpu)
        return;
    pthread_mutex_lock(&shim_lock);
    for (uint32_t i = 0; i < gpu->queue_count; i++) {
        if (gpu->queues[i].jobs && !device->lost)
            violation("in-use", "the device is destroyed with work in a queue");
    }
    gpu->stopping = true;
    pthread_cond_broadcast(&device->changed);
    pthread_mutex_unlock(&shim_lock);
    pthread_join(gpu->thread, NULL);
    for (uint32_t i = 0; i < gpu->queue_count; i++) {
        while (gpu->queues[i].jobs)
            job_pop(&gpu->queues[i].jobs);
    }
    pthread_mutex_destroy(&gpu->driver_lock);
    free(gpu);
}

static void check_jobs(const struct queue *queue, const struct job *jobs)
{
    for (const struct job *job = jobs; job; job = job->next) {
        for (uint32_t i = 0; i < job->buffer_count; i++) {
            const struct command_pool *pool = command_buffer_of(job->buffers[i])->pool;
            if (pool->family != queue->family)
                violation("family", "commands for family %u on %u", pool->family, queue->family);
            if (pool->is_protected != job->is_protected)
                violation("protected", "a batch mixes protected and unprotected commands");
        }
    }
}

/*
 * Takes ownership of the jobs. If this returns VK_SUCCESS and the device is not simulated, the
 * caller must pass the submit to the driver.
 */
static VkResult submit_jobs(VkQueue handle, struct job *jobs, VkFence fence_handle)
{
    struct device *device = device_of(handle);
    VkResult result = VK_SUCCESS;
    pthread_mutex_lock(&shim_lock);
    if (device->lost && (jobs || !device_hides_loss(device))) {
        result = VK_ERROR_DEVICE_LOST;
    } else if (should_inject_fault(device, "vkQueueSubmit")) {
        result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    } else if (device->gpu) {
        struct queue *queue = (struct queue *)handle;
        check_jobs(queue, jobs);
        struct sync_object *fence = object_find(VK_OBJECT_TYPE_FENCE, (uint64_t)fence_handle);
        if (fence && (fence->pending || fence->value))
            violation("in-use", "a fence is submitted without a reset");
        if (fence)
            fence->pending = true;
        device->totals.fences += fence != NULL;
        /* The fence signals together with the last batch's semaphores. */
        struct job **end = job_list_end(&queue->jobs);
        struct job *last = *end = jobs ? jobs : job_create(0, 0, 0);
        while (last->next)
            last = last->next;
        last->fence = fence_handle;
        jobs = NULL;
        pthread_cond_broadcast(&device->changed);
    }
    for (; jobs; job_pop(&jobs)) {
        if (result != VK_SUCCESS || jobs->buffer_count == 0)
            continue;
        struct execution execution = {.device = device};
        device->totals.submits++;
        for (uint32_t i = 0; i < jobs->buffer_count; i++)
            execution_run(&execution, jobs->buffers[i]);
    }
    pthread_mutex_unlock(&shim_lock);
    return result;
}

static struct job *job_from_batch(const VkSubmitInfo *batch)
{
    const VkTimelineSemaphoreSubmitInfo *values =
        chain_find(batch->pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
    const VkProtectedSubmitInfo *protection =
        chain_find(batch->pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
    struct job *job = job_create(batch->waitSemaphoreCount, batch->commandBufferCount,
                                 batch->signalSemaphoreCount);
    job->is_protected = protection && protection->protectedSubmit;
    for (uint32_t i = 0; i < job->wait_count; i++) {
        job->waits[i].semaphore = batch->pWaitSemaphores[i];
        if (values && values->pWaitSemaphoreValues && i < values->waitSemaphoreValueCount)
            job->waits[i].value = values->pWaitSemaphoreValues[i];
    }
    for (uint32_t i = 0; i < job->buffer_count; i++)
        job->buffers[i] = batch->pCommandBuffers[i];
    for (uint32_t i = 0; i < job->signal_count; i++) {
        job->signals[i].semaphore = batch->pSignalSemaphores[i];
        if (values && values->pSignalSemaphoreValues && i < values->signalSemaphoreValueCount)
            job->signals[i].value = values->pSignalSemaphoreValues[i];
    }
    return job;
}

static struct job *job_from_batch2(const VkSubmitInfo2 *batch)
{
    struct job *job = job_create(batch->waitSemaphoreInfoCount, batch->commandBufferInfoCount,
                                 batch->signalSemaphoreInfoCount);
    job->is_protected = batch->flags & VK_SUBMIT_PROTECTED_BIT;
    for (uint32_t i = 0; i < job->wait_count; i++) {
        const VkSemaphoreSubmitInfo *wait = &batch->pWaitSemaphoreInfos[i];
        job->waits[i] = (struct semaphore_use){wait->semaphore, wait->value};
    }
    for (uint32_t i = 0; i < job->buffer_count; i++)
        job->buffers[i] = batch->pCommandBufferInfos[i].commandBuffer;
    for (uint32_t i = 0; i < job->signal_count; i++) {
        const VkSemaphoreSubmitInfo *signal = &batch->pSignalSemaphoreInfos[i];
        job->signals[i] = (struct semaphore_use){signal->semaphore, signal->value};
        job->signals_early |= signal->stageMask != VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
    }
    return job;
}

static VkResult VKAPI_CALL shim_QueueSubmit(VkQueue queue, uint32_t count,
                                            const VkSubmitInfo *batches, VkFence fence)
{
    struct device *device = device_of(queue);
    stall_if_asked(device);
    struct job *jobs = NULL;
    for (uint32_t i = 0; i < count; i++)
        *job_list_end(&jobs) = job_from_batch(&batches[i]);
    VkResult result = submit_jobs(queue, jobs, fence);
    return result || device->gpu ? result : device->next.QueueSubmit(queue, count, batches, fence);
}

static VkResult VKAPI_CALL shim_QueueSubmit2(VkQueue queue, uint32_t count,
                                             const VkSubmitInfo2 *batches, VkFence fence)
{
    const struct device *device = device_of(queue);
    struct job *jobs = NULL;
    for (uint32_t i = 0; i < count; i++)
        *job_list_end(&jobs) = job_from_batch2(&batches[i]);
    VkResult result = submit_jobs(queue, jobs, fence);
    return result || device->gpu ? result : device->next.QueueSubmit2(queue, count, batches, fence);
}

/* A present only takes its semaphores; display.c sets the pace. */
static VkResult VKAPI_CALL shim_QueuePresent(VkQueue queue, const VkPresentInfoKHR *info)
{
    VkSubmitInfo batch = {.waitSemaphoreCount = info->waitSemaphoreCount,
                          .pWaitSemaphores = info->pWaitSemaphores};
    return submit_jobs(queue, job_from_batch(&batch), VK_NULL_HANDLE);
}

static VkResult VKAPI_CALL shim_QueueWaitIdle(VkQueue handle)
{
    struct device *device = device_of(handle);
    pthread_mutex_lock(&shim_lock);
    while (((const struct queue *)handle)->jobs)
        pthread_cond_wait(&device->changed, &shim_lock);
    host_sleep_until(gpu_idle_ns(device));
    VkResult result =
        device->lost && !device_hides_loss(device) ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
    pthread_mutex_unlock(&shim_lock);
    return result;
}

static VkResult VKAPI_CALL shim_DeviceWaitIdle(VkDevice handle)
{
    struct gpu *gpu = device_of(handle)->gpu;
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; i < gpu->queue_count; i++)
        result = shim_QueueWaitIdle((VkQueue)&gpu->queues[i]);
    return result;
}

static void VKAPI_CALL shim_GetDeviceQueue2(VkDevice handle, const VkDeviceQueueInfo2 *info,
                                            VkQueue *out)
{
    struct gpu *gpu = device_of(handle)->gpu;
    for (uint32_t i = 0; i < gpu->queue_count; i++) {
        struct queue *queue = &gpu->queues[i];
        if (queue->family == info->queueFamilyIndex && queue->index == info->queueIndex &&
            queue->flags == info->flags) {
            *out = (VkQueue)queue;
            return;
        }
    }
    *out = VK_NULL_HANDLE;
    violation("family", "family %u has no queue %u with flags %#x", info->queueFamilyIndex,
              info->queueIndex, info->flags);
}

static void VKAPI_CALL shim_GetDeviceQueue(VkDevice handle, uint32_t family, uint32_t index,
                                           VkQueue *out)
{
    VkDeviceQueueInfo2 info = {.queueFamilyIndex = family, .queueIndex = index};
    shim_GetDeviceQueue2(handle, &info, out);
}

/* The driver must never be handed one of the shim's queues. */

static void VKAPI_CALL shim_QueueEndDebugUtilsLabel(VkQueue queue)
{
    (void)queue;
}

static void VKAPI_CALL shim_QueueBeginDebugUtilsLabel(VkQueue queue,
                                                      const VkDebugUtilsLabelEXT *label)
{
    (void)queue;
    (void)label;
}

static VkResult VKAPI_CALL shim_SetDebugUtilsObjectName(VkDevice handle,
                                                        const VkDebugUtilsObjectNameInfoEXT *info)
{
    if (info->objectType == VK_OBJECT_TYPE_QUEUE)
        return VK_SUCCESS;
    return device_of(handle)->next.SetDebugUtilsObjectNameEXT(handle, info);
}

const struct hook queue_hooks[] = {
    HOOK(QueueSubmit, NULL),
    HOOK(QueueSubmit2, NULL),
    HOOK(QueuePresent, "display"),
    HOOK(QueueWaitIdle, HOOK_SIMULATED),
    HOOK(DeviceWaitIdle, HOOK_SIMULATED),
    HOOK(GetDeviceQueue, HOOK_SIMULATED),
    HOOK(GetDeviceQueue2, HOOK_SIMULATED),
    HOOK(QueueEndDebugUtilsLabel, HOOK_SIMULATED),
    HOOK(QueueBeginDebugUtilsLabel, HOOK_SIMULATED),
    {"vkQueueInsertDebugUtilsLabel", (PFN_vkVoidFunction)shim_QueueBeginDebugUtilsLabel,
     HOOK_SIMULATED},
    HOOK(SetDebugUtilsObjectName, HOOK_SIMULATED),
    {0},
};
