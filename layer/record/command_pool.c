#include "layer/record/command_pool.h"

#include "layer/record/command_buffer.h"

struct command_pool *command_pool_create(struct device *device, const VkCommandPoolCreateInfo *info)
{
    struct command_pool *pool = info->queueFamilyIndex < device->family_count
                                    ? memory_alloc_or_reserve(1, sizeof(*pool))
                                    : NULL;
    if (pool) {
        pool->family = &device->families[info->queueFamilyIndex];
        pool->is_protected = info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT;
    }
    return pool;
}

void command_pool_destroy(void *object)
{
    struct command_pool *pool = object;
    if (!pool)
        return;
    for (struct recorder *r = pool->recorders, *next; r; r = next) {
        next = r->next;
        command_pool_remove(r);
    }
    struct device *device = pool->family->device;
    if (pool->layer_pool)
        device->vk.DestroyCommandPool(device->handle, pool->layer_pool, NULL);
    memory_free(pool);
}

void command_pool_reset(struct command_pool *pool)
{
    for (struct recorder *r = pool->recorders; r; r = r->next)
        recorder_reset(r);
}

void command_pool_trim(struct command_pool *pool)
{
    for (struct recorder *r = pool->recorders; r; r = r->next)
        recorder_trim(r);
}

bool command_pool_add(struct command_pool *pool, VkCommandBuffer handle, bool secondary)
{
    struct recorder *r = memory_alloc_or_reserve(1, sizeof(*r));
    if (!r)
        return false;
    r->device = pool->family->device;
    r->vk = &r->device->vk;
    r->handle = handle;
    r->pool = pool;
    r->secondary = secondary;
    if (!map_insert(&recorders, POINTER_KEY(handle), r)) {
        memory_free(r);
        return false;
    }
    r->next = pool->recorders;
    r->link = &pool->recorders;
    if (r->next)
        r->next->link = &r->next;
    pool->recorders = r;
    return true;
}

void command_pool_remove(struct recorder *r)
{
    if (!r)
        return;
    map_remove(&recorders, POINTER_KEY(r->handle));
    *r->link = r->next;
    if (r->next)
        r->next->link = r->link;

    recorder_reset(r);
    recording_release(r->recording);
    recording_release(r->spare);
    if (r->timestamp_secondaries.count) {
        r->vk->FreeCommandBuffers(r->device->handle, r->pool->layer_pool,
                                  (uint32_t)r->timestamp_secondaries.count,
                                  r->timestamp_secondaries.items);
    }
    array_finish(&r->timestamp_secondaries);
    hash_index_finish(&r->claims);
    given_name_finish(&r->name);
    memory_free(r);
}
