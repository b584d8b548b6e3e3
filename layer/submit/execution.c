#include "layer/submit/execution.h"

#include "layer/device/device.h"
#include "layer/record/api_callbacks.h"
#include "layer/record/host_read.h"

struct execution *execution_create(struct family *family)
{
    struct execution *execution = memory_alloc(1, sizeof(*execution));
    if (!execution)
        return NULL;
    execution->layer_recording = recording_create(family);
    if (!execution->layer_recording) {
        memory_free(execution);
        return NULL;
    }
    return execution;
}

void execution_destroy(struct execution *execution)
{
    const struct device *device = execution->layer_recording->family->device;
    execution_clear(execution);
    if (execution->fence)
        device->vk.DestroyFence(device->handle, execution->fence, NULL);
    recording_release(execution->layer_recording);
    array_finish(&execution->cmdbufs);
    array_finish(&execution->injected_cmdbufs);
    memory_free(execution);
}

void execution_clear(struct execution *execution)
{
    if (execution->submission)
        execution->layer_recording->family->device->api_callbacks->cancel_submission(
            execution->submission);
    execution->submission = NULL;
    execution->has_samples = false;
    shared_shaders_leave(&execution->shader_user);
    for (size_t i = 0; i < execution->cmdbufs.count; i++)
        recording_release(execution->cmdbufs.items[i].recording);
    execution->cmdbufs.count = 0;
    host_read_cancel(execution->host_results);
    host_read_release(execution->host_results);
    execution->host_results = NULL;
    recording_clear(execution->layer_recording);
    ring_free(&execution->results);
    execution->injected_used = 0;
    execution->on_gpu = execution->is_polled = false;
}

bool execution_reset_fence(struct execution *execution)
{
    const struct device *device = execution->layer_recording->family->device;
    execution->fence_submitted =
        device->vk.ResetFences(device->handle, 1, &execution->fence) != VK_SUCCESS;
    return !execution->fence_submitted;
}

void execution_mark_lost(struct execution *execution)
{
    execution->on_gpu = false;
    for (size_t i = 0; i < execution->cmdbufs.count; i++)
        execution->cmdbufs.items[i].why_lost |= SCOPE_DEVICE_LOST;
}
