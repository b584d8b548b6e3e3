#include "layer/device/slots.h"

#include <string.h>

#include "common/util/memory.h"
#include "common/util/peak.h"
#include "layer/device/device.h"
#include "layer/device/family.h"

static const uint32_t block_slots[SLOT_BLOCK_SIZES] = {32, 256, 2048};

enum {
    POOL_SLOTS = 2048,
    /* A command buffer may be limited to one performance query pool
     * (VUID-vkCmdBeginQuery-queryPool-03226), so a hardware source has one pool of a fixed size. */
    HARDWARE_POOL_SLOTS_MAX = 16384,
    /* For all counter passes together. ANV has dozens, and a slot takes over 500 bytes there. The
     * passes take turns, so with many of them a pool serves only one frame at a time. */
    HARDWARE_PLAN_SLOTS = 8 * HARDWARE_POOL_SLOTS_MAX,
    ARMING_PART = 8, /* one block of this many */
};

struct slot_pool {
    struct slot_pool *next;
    VkQueryPool handle;
    struct slot_block blocks[];
};

void slot_store_init(struct slot_store *store, struct family *family)
{
    *store = (struct slot_store){.family = family, .lock = OS_MUTEX_INITIALIZER};
}

static void destroy_pools(struct device *device, struct slot_pool *pools)
{
    while (pools) {
        struct slot_pool *pool = pools;
        pools = pool->next;
        device->vk.DestroyQueryPool(device->handle, pool->handle, NULL);
        memory_free(pool);
    }
}

static void destroy_sources(struct device *device, struct slot_source *source)
{
    while (source) {
        destroy_pools(device, source->pools);
        struct slot_source *next = source->next;
        memory_free(source);
        source = next;
    }
}

void slot_store_finish(struct slot_store *store)
{
    struct device *device = store->family->device;
    if (store->reset_pool)
        device->vk.DestroyCommandPool(device->handle, store->reset_pool, NULL);
    destroy_sources(device, store->sources);
    destroy_sources(device, store->hardware_sources);
}

/* A block of the largest size is a whole pool. */
static struct slot_pool *detach_free_pools(struct slot_source *source)
{
    struct device *device = source->store->family->device;
    for (struct slot_block *block = source->free[SLOT_BLOCK_SIZES - 1]; block;
         block = block->next) {
        if (block->reset)
            device->vk.FreeCommandBuffers(device->handle, source->store->reset_pool, 1,
                                          &block->reset);
        block->count = 0;
    }
    source->free[SLOT_BLOCK_SIZES - 1] = NULL;

    struct slot_pool *detached = NULL;
    for (struct slot_pool **link = &source->pools, *pool; (pool = *link);) {
        if (pool->blocks[0].count > 0) {
            link = &pool->next;
            continue;
        }
        *link = pool->next;
        pool->next = detached;
        detached = pool;
        device->cost.live_query_slots -= POOL_SLOTS;
    }
    return detached;
}

void slot_store_trim(struct slot_store *store)
{
    for (struct slot_source *source = store->sources; source; source = source->next) {
        os_mutex_lock(&store->lock);
        struct slot_pool *pools = detach_free_pools(source);
        os_mutex_unlock(&store->lock);
        destroy_pools(store->family->device, pools);
    }
}

static struct slot_source *find_source(struct slot_store *store, VkQueryType type,
                                       uint32_t builtins)
{
    struct slot_source *source = store->sources;
    while (source && (source->type != type || source->builtins != builtins))
        source = source->next;
    return source;
}

struct slot_source *slot_store_source(struct slot_store *store, VkQueryType type, uint32_t builtins)
{
    struct slot_source *source = find_source(store, type, builtins);
    if (source)
        return source;

    os_mutex_lock(&store->lock);
    source = find_source(store, type, builtins);
    if (!source) {
        source = memory_alloc(1, sizeof(*source));
        if (source) {
            *source = (struct slot_source){
                .next = store->sources,
                .store = store,
                .type = type,
                .builtins = builtins,
                .values = builtins ? (uint32_t)__builtin_popcount(builtins) : 1,
                .pool_slots = POOL_SLOTS,
                .host_read = !store->family->copies,
            };
            store->sources = source;
        }
    }
    os_mutex_unlock(&store->lock);
    return source;
}

static uint32_t hardware_pool_slots(uint32_t pass_count)
{
    uint32_t slots = HARDWARE_PLAN_SLOTS / pass_count / block_slots[0] * block_slots[0];
    return slots < POOL_SLOTS                ? POOL_SLOTS
           : slots > HARDWARE_POOL_SLOTS_MAX ? HARDWARE_POOL_SLOTS_MAX
                                             : slots;
}

static struct slot_source *add_hardware_source(struct slot_store *store,
                                               const struct pass_queries *queries,
                                               uint32_t pass_count)
{
    size_t list_size = queries->hardware_count * sizeof(uint32_t);
    struct slot_source *source = memory_alloc(1, sizeof(*source) + 2 * list_size);
    if (!source)
        return NULL;
    uint32_t *lists = (uint32_t *)(source + 1);
    struct slot_source *last = store->hardware_sources;
    *source = (struct slot_source){
        .next = last,
        .store = store,
        .type = VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR,
        .values = queries->hardware_count,
        .host_read = true,
        .hardware.id =
            (last ? last->hardware.id : store->family->index) + store->family->device->family_count,
        .hardware.count = queries->hardware_count,
        .hardware.counters = memcpy(lists, queries->hardware, list_size),
        .driver_indices =
            memcpy(lists + queries->hardware_count, queries->hardware_indices, list_size),
        .pool_slots = hardware_pool_slots(pass_count),
        .outside_render_passes = queries->render_pass_scope,
    };
    store->hardware_sources = source;
    return source;
}

struct slot_source *slot_store_hardware(struct slot_store *store,
                                        const struct pass_queries *queries, uint32_t pass_count)
{
    if (queries->hardware_count == 0)
        return NULL;
    os_mutex_lock(&store->lock);
    struct slot_source *source = store->hardware_sources;
    while (source && (source->values != queries->hardware_count ||
                      memcmp(source->hardware.counters, queries->hardware,
                             source->values * sizeof(uint32_t)) != 0))
        source = source->next;
    if (!source)
        source = add_hardware_source(store, queries, pass_count);
    os_mutex_unlock(&store->lock);
    return source;
}

bool slot_source_may_use(const struct slot_source *source, bool in_secondary)
{
    struct slot_store *store = source->store;
    if (source->next)
        return !in_secondary && !store->secondaries_count_hardware;
    if (!in_secondary)
        return true;
    if (store->hardware_sources != source)
        return false;
    /* If another thread adds a source meanwhile, either it sees this flag, or the check below sees
     * its source. */
    store->secondaries_count_hardware = true;
    return store->hardware_sources == source;
}

/*
 * Leaves `spilled_slots` unused at the end of a block. Slots are written in rising order, so that
 * is the only place where a driver's extra writes could overwrite a result.
 */
static uint32_t usable_slots(const struct slot_source *source, unsigned size_class)
{
    const struct quirks *quirks = &source->store->family->device->quirks;
    return block_slots[size_class] - (source->hardware.count ? 0 : quirks->spilled_slots);
}

static void add_pool(struct slot_source *source, unsigned size_class)
{
    struct family *family = source->store->family;
    struct device *device = family->device;
    bool hardware = source->hardware.count > 0;
    if (hardware && source->pools)
        return;

    VkQueryPoolPerformanceCreateInfoKHR performance = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR,
        .queueFamilyIndex = family->index,
        .counterIndexCount = source->hardware.count,
        .pCounterIndices = source->driver_indices,
    };
    VkQueryPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .pNext = hardware ? &performance : NULL,
        .queryType = source->type,
        .queryCount = source->pool_slots,
        .pipelineStatistics = source->builtins & BUILTIN_STATISTICS,
    };
    uint32_t slots = block_slots[size_class];
    uint32_t block_count = info.queryCount / slots;
    struct slot_pool *pool = memory_alloc(1, sizeof(*pool) + block_count * sizeof(pool->blocks[0]));
    if (!pool ||
        device->vk.CreateQueryPool(device->handle, &info, NULL, &pool->handle) != VK_SUCCESS) {
        memory_free(pool);
        return;
    }
    pool->next = source->pools;
    source->pools = pool;
    uint64_t live_slots =
        atomic_fetch_add(&device->cost.live_query_slots, info.queryCount) + info.queryCount;
    peak_raise(&device->cost.query_slots, live_slots);
    for (uint32_t i = block_count; i-- > 0;) {
        pool->blocks[i] = (struct slot_block){
            .next = source->free[size_class],
            .source = source,
            .pool = pool->handle,
            .first = i * slots,
            .count = usable_slots(source, size_class),
            .size_class = size_class,
        };
        source->free[size_class] = &pool->blocks[i];
    }
}

/* A submit that gets no slot for its arming query would lose its times too. */
static bool has_only_arming_blocks(const struct slot_source *source)
{
    uint32_t blocks = source->pool_slots / block_slots[0];
    return source->hardware.count &&
           source->store->family->device->quirks.only_primaries_arm_counters &&
           source->taken_blocks >= blocks - blocks / ARMING_PART;
}

struct slot_block *slot_block_take(struct slot_source *source, const struct slot_block *last,
                                   uint32_t needed, bool for_arming)
{
    unsigned size_class = last && !source->hardware.count ? last->size_class + 1 : 0;
    if (size_class == 0 && needed > usable_slots(source, 0))
        size_class = 1;
    if (size_class == SLOT_BLOCK_SIZES)
        size_class--;

    os_mutex_lock(&source->store->lock);
    if (!source->free[size_class])
        add_pool(source, size_class);
    struct slot_block *block =
        for_arming || !has_only_arming_blocks(source) ? source->free[size_class] : NULL;
    if (block) {
        source->taken_blocks++;
        source->free[size_class] = block->next;
        block->next = NULL;
        block->used = 0;
    }
    os_mutex_unlock(&source->store->lock);
    return block;
}

void slot_block_release(struct slot_block *blocks)
{
    if (!blocks)
        return;
    struct slot_store *store = blocks->source->store;
    os_mutex_lock(&store->lock);
    while (blocks) {
        struct slot_block *block = blocks;
        blocks = block->next;
        block->source->taken_blocks--;
        block->next = block->source->free[block->size_class];
        block->source->free[block->size_class] = block;
    }
    os_mutex_unlock(&store->lock);
}

static VkCommandBuffer record_reset(struct slot_store *store, const struct slot_block *block)
{
    struct device *device = store->family->device;
    if (!store->reset_pool)
        store->reset_pool = device_create_command_pool(device, store->family->index);
    VkCommandBuffer cmdbuf =
        device_allocate_cmdbuf(device, store->reset_pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    if (!cmdbuf)
        return NULL;
    VkCommandBufferBeginInfo begin = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
    };
    if (device->vk.BeginCommandBuffer(cmdbuf, &begin) == VK_SUCCESS) {
        device->vk.CmdResetQueryPool(cmdbuf, block->pool, block->first, block->count);
        if (device->vk.EndCommandBuffer(cmdbuf) == VK_SUCCESS)
            return cmdbuf;
    }
    device->vk.FreeCommandBuffers(device->handle, store->reset_pool, 1, &cmdbuf);
    return NULL;
}

bool slot_block_record_reset(struct slot_block *block)
{
    if (!block->reset) {
        struct slot_store *store = block->source->store;
        os_mutex_lock(&store->lock);
        block->reset = record_reset(store, block);
        os_mutex_unlock(&store->lock);
    }
    return block->reset != NULL;
}
