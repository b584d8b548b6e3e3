/*
 * A device together with everything that the layer keeps for it: the program's queues and command
 * pools, and the worker. The earlier folders see only the `struct device` at its start.
 */
#pragma once

#include "layer/device/device.h"
#include "layer/hooks/unknown_wrappers.h"
#include "layer/submit/queue.h"
#include "layer/worker/worker.h"

struct hooked_device {
    struct device device;
    uint32_t queue_count;
    struct queue *queues;
    struct map queues_by_handle;
    struct map command_pools;
    struct worker worker;
    _Atomic(PFN_vkVoidFunction) unknown_commands[UNKNOWN_WRAPPER_COUNT]; /* the next layer's */
};

static inline struct hooked_device *hooked_device_of(struct device *device)
{
    return (struct hooked_device *)device;
}

/*
 * Sets up the queue families, the queues, the counter plan and the worker, once the driver has
 * created the device. False when not even the memory reserve suffices. Finish it either way.
 */
bool hooked_device_init(struct hooked_device *hooked, const VkDeviceCreateInfo *info);
void hooked_device_finish(struct hooked_device *hooked);
