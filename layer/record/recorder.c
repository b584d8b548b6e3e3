#include "layer/record/recorder.h"

struct map recorders = MAP_INITIALIZER;

void recorder_starts_resuming(struct recorder *r)
{
    r->recording->starts_resuming = true;
    /* It could run twice in one chain of suspended render passes, where no reset may be
     * recorded. */
    if (r->recording->simultaneous)
        r->state.blockers |= SCOPE_SIMULTANEOUS_USE;
    else if (r->state.reset_by_parent)
        r->state.blockers |= SCOPE_NESTED;
    r->state.has_untimed_work = r->state.timestamp_pending = true;
}

void recorder_choose_detail(struct recorder *r)
{
    if (r->state.uses_draw_share)
        r->state.per_command_scopes = frames_pick_for_draw_detail(&r->device->frames);
}

VkCommandBuffer recorder_allocate_secondary(const struct recorder *r)
{
    struct command_pool *pool = r->pool;
    if (!pool->layer_pool)
        pool->layer_pool = device_create_command_pool(r->device, pool->family->index);
    return device_allocate_cmdbuf(r->device, pool->layer_pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
}
