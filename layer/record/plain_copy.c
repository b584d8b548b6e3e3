#include "layer/record/plain_copy.h"

#include "layer/record/forwarding.h"

/* A command that this build does not know cannot be passed on twice. */
static bool knows_all_commands(const struct device *device)
{
    if (!device->has_unknown_commands)
        return true;
    log_warn_once("the device has commands that are newer than this build, so a simultaneous-use "
                  "secondary in a render pass is only timed. Build vktally with newer Vulkan "
                  "headers");
    return false;
}

static void set_copying(struct recorder *r, bool is_copying)
{
    if (r->is_copying != is_copying)
        forwarding_count_copies(is_copying ? 1 : -1);
    r->is_copying = is_copying;
}

static void drop(struct recorder *r)
{
    plain_copy_free(r);
    device_drop_sample(r->device);
}

void plain_copy_begin(struct recorder *r, const VkCommandBufferBeginInfo *info)
{
    if (!r->state.reset_by_parent || !r->device->api || r->pool->is_protected ||
        !knows_all_commands(r->device))
        return;
    r->plain_copy = recorder_allocate_secondary(r);
    if (r->plain_copy && r->vk->BeginCommandBuffer(r->plain_copy, info) == VK_SUCCESS)
        set_copying(r, true);
    else
        drop(r);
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
        plain_copy_free(r);
    memory_free(plain);
}

void plain_copy_end(struct recorder *r)
{
    if (!r->is_copying)
        return;
    set_copying(r, false);
    /* The program may have looked up such a command while it recorded. */
    if (!knows_all_commands(r->device))
        plain_copy_free(r);
    else if (r->vk->EndCommandBuffer(r->plain_copy) != VK_SUCCESS)
        drop(r);
}

void plain_copy_free(struct recorder *r)
{
    if (!r->plain_copy)
        return;
    set_copying(r, false);
    r->vk->FreeCommandBuffers(r->device->handle, r->pool->layer_pool, 1, &r->plain_copy);
    r->plain_copy = NULL;
}
