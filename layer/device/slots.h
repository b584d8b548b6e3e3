/*
 * Query slots. Recordings take them in blocks, so that a recorded command seldom takes a lock.
 *
 * A slot source is the set of query pools for one kind of query on one queue family. Its pools have
 * only the counters that were asked for, because an extra one can be very costly: on NVIDIA, the
 * compute-invocations bit in a query around each draw makes a frame five times slower. Pools are
 * created on demand.
 *
 * Any thread may call these functions.
 */
#pragma once

#include <stdatomic.h>

#include "common/counters/plan.h"
#include "common/model/events.h"
#include "common/os/thread.h"
#include "layer/device/vulkan.h"

enum {
    SLOT_BLOCK_SIZES = 3
};

struct slot_block {
    struct slot_block *next; /* in a recording's list, or in the source's free list */
    struct slot_source *source;
    VkQueryPool pool;
    uint32_t first, count;
    uint32_t used;
    unsigned size_class;
    VkCommandBuffer reset; /* see slot_block_record_reset() */
};

struct slot_source {
    struct slot_source *next;
    struct slot_store *store;
    VkQueryType type;
    uint32_t builtins;
    uint32_t values; /* the number of values in one slot's result */
    uint32_t pool_slots;
    bool host_read; /* no command can copy its results, so the host reads them */

    struct hardware_set hardware; /* of a performance query */
    uint32_t *driver_indices;
    bool outside_render_passes; /* VUID-vkCmdBeginQuery-queryPool-03225 */

    struct slot_block *free[SLOT_BLOCK_SIZES];
    struct slot_pool *pools;
    uint32_t taken_blocks;
};

struct slot_store {
    struct family *family;
    os_mutex lock;
    _Atomic(struct slot_source *) sources;
    _Atomic(struct slot_source *) hardware_sources; /* newest first */
    atomic_bool secondaries_count_hardware;
    VkCommandPool reset_pool;
};

void slot_store_init(struct slot_store *store, struct family *family);
void slot_store_finish(struct slot_store *store);
/* Destroys the pools of the largest blocks that are free, which only large recordings take. */
void slot_store_trim(struct slot_store *store);

/*
 * Finds or creates the source of timestamps, of occlusion or of these statistics. NULL when memory
 * runs out.
 */
struct slot_source *slot_store_source(struct slot_store *store, VkQueryType type,
                                      uint32_t builtins);
/* The same for the hardware counters of one of `pass_count` passes. NULL also if it has none. */
struct slot_source *slot_store_hardware(struct slot_store *store,
                                        const struct pass_queries *queries, uint32_t pass_count);
/*
 * Whether a command buffer may use this hardware source, on a device where a primary and its
 * secondaries must share one performance query pool. A secondary cannot know which pool its primary
 * will use. So it may count only while the family has a single hardware source, and once a
 * secondary has done so, no source that is added later may be used.
 */
bool slot_source_may_use(const struct slot_source *source, bool in_secondary);

/*
 * Takes a block with at least `needed` slots. `last` is the caller's previous block or NULL; each
 * block is larger than the last, up to the largest size. NULL when no slots can be had. Where
 * injected queries must arm the hardware counters, a part of the pool is only `for_arming`.
 */
struct slot_block *slot_block_take(struct slot_source *source, const struct slot_block *last,
                                   uint32_t needed, bool for_arming);
/* Returns a list of blocks to their store. No pending work may use them. */
void slot_block_release(struct slot_block *blocks);

/*
 * Records a command buffer that resets the block, for cases where the host cannot reset it. Slots
 * need a reset before every execution, even if memory has run out by the time of the submit, so it
 * is recorded in advance.
 */
bool slot_block_record_reset(struct slot_block *block);
