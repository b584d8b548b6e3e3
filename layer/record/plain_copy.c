#include "layer/record/plain_copy.h"

#include "layer/record/edge.h"
#include "layer/record/forwarding.h"

static void set_copying(struct recorder *r, bool is_copying)
{
    if (r->is_copying != is_copying)
        forwarding_count_copies(is_copying ? 1 : -1);
    r->is_copying = is_copying;
}

static void drop_for_lack_of_memory(struct recorder *r)
{
    plain_copy_free(r);
    device_drop_sample(r->device);
}

void plain_copy_begin(struct recorder *r, const VkCommandBufferBeginInfo *info)
{
    struct device *device = r->device;
    if (!r->state.reset_by_parent || r->pool->is_protected || device->forbids_plain_copies)
        return;
    if (!device->api) {
        /* A secondary that begins once the device is open may execute this one. */
        if (device->features.nested && !device->may_lose_plain_copies)
            device->may_lose_plain_copies = true;
        return;
    }
    /* A secondary and its copy both execute this copy if a simultaneous-use secondary in it has run
     * before (VUID-vkCmdExecuteCommands-nestedCommandBufferSimultaneousUse-09378). */
    VkCommandBufferBeginInfo begin = *info;
    if (device->nests_simultaneous_use)
        begin.flags |= VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
    r->plain_copy = recorder_allocate_secondary(r);
    if (r->plain_copy && r->vk->BeginCommandBuffer(r->plain_copy, &begin) == VK_SUCCESS)
        set_copying(r, true);
    else
        drop_for_lack_of_memory(r);
}

void plain_copy_lose(struct recorder *r)
{
    plain_copy_free(r);
    if (r->recording->ranges.count == 0)
        recorder_block_queries(r,
                               r->recording->simultaneous ? SCOPE_SIMULTANEOUS_USE : SCOPE_NESTED);
}

/* What may run in a plain copy in place of this secondary, or NULL. */
static VkCommandBuffer plain_version(const struct recorder *secondary)
{
    if (secondary->plain_copy)
        return secondary->plain_copy;
    /* Without simultaneous use it may be recorded into only one command buffer. */
    const struct recording *recording = secondary->recording;
    return recording && recording->simultaneous && !recording->result_count &&
                   !recording->binds_twins
               ? secondary->handle
               : NULL;
}

void plain_copy_execute(struct recorder *r, uint32_t count, const VkCommandBuffer *secondaries)
{
    VkCommandBuffer *plain = memory_alloc_or_reserve(count, sizeof(VkCommandBuffer));
    bool has_all = plain != NULL;
    for (uint32_t i = 0; has_all && i < count; i++) {
        plain[i] = plain_version(recorder_find(secondaries[i]));
        has_all = plain[i] != NULL;
    }
    if (has_all)
        r->vk->CmdExecuteCommands(r->plain_copy, count, plain);
    else
        plain_copy_lose(r);
    memory_free(plain);
}

void plain_copy_end(struct recorder *r)
{
    if (!r->is_copying)
        return;
    set_copying(r, false);
    /* The program may have looked up an unknown command while it recorded. */
    if (r->device->forbids_plain_copies)
        plain_copy_free(r);
    else if (r->vk->EndCommandBuffer(r->plain_copy) != VK_SUCCESS)
        drop_for_lack_of_memory(r);
}

void plain_copy_free(struct recorder *r)
{
    if (!r->plain_copy)
        return;
    set_copying(r, false);
    r->vk->FreeCommandBuffers(r->device->handle, r->pool->layer_pool, 1, &r->plain_copy);
    r->plain_copy = NULL;
}
