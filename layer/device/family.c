#include "layer/device/family.h"

#include "common/util/memory.h"
#include "layer/device/device.h"

enum {
    QUEUE_VIDEO_AND_OPTICAL_FLOW = 0x20 | 0x40 | 0x100,
    QUEUE_COPIES = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT,
    /* VUID-vkCmdWriteTimestamp-commandBuffer-cmdpool */
    QUEUE_WRITES_TIMESTAMPS = QUEUE_COPIES | VK_QUEUE_TRANSFER_BIT | QUEUE_VIDEO_AND_OPTICAL_FLOW,
};

void family_init(struct family *family, struct device *device, uint32_t index,
                 const VkQueueFamilyProperties *properties)
{
    family->device = device;
    family->index = index;
    family->flags = properties->queueFlags;
    family->timestamp_bits = properties->timestampValidBits;
    family->copies = family->flags & QUEUE_COPIES;
    family->has_timestamps = family->timestamp_bits > 0 &&
                             device_has_timestamp_period(&device->properties) &&
                             (family->flags & QUEUE_WRITES_TIMESTAMPS) &&
                             (family->copies || device->features.host_reset);
    slot_store_init(&family->slots, family);
    ring_init(&family->staging, device);
}

bool family_plan(struct family *family)
{
    const struct plan *plan = family->device->plan;
    family->counter_passes = memory_alloc(plan->pass_count, sizeof(*family->counter_passes));
    if (!family->counter_passes)
        return false;
    for (uint32_t pass = 0; pass < plan->pass_count; pass++) {
        const struct pass_queries *queries = plan_queries(plan, pass, family->index);
        family->counter_passes[pass] = (struct sampling){
            .time = queries->time,
            .builtins = queries->builtins,
            .hardware = slot_store_hardware(&family->slots, queries, plan->pass_count),
            .shaders = queries->shaders,
        };
    }
    return true;
}

void family_finish(struct family *family)
{
    ring_finish(&family->staging);
    slot_store_finish(&family->slots);
    memory_free(family->counter_passes);
}
