#include "layer/record/recording.h"

#include <string.h>

#include "common/os/os.h"
#include "layer/device/device.h"
#include "layer/record/api_callbacks.h"
#include "layer/record/host_read.h"
#include "layer/shaders/rewrite.h"

#define HUGE_OPS 65536

struct recording *recording_create(struct family *family)
{
    struct recording *recording = memory_alloc_or_reserve(1, sizeof(*recording));
    if (recording) {
        recording->references = 1;
        recording->family = family;
    }
    return recording;
}

struct recording *recording_hold(struct recording *recording)
{
    recording->references++;
    return recording;
}

static void release_shaders(struct recording *recording)
{
    for (size_t i = 0; i < recording->shader_reads.count; i++)
        ring_free(&recording->shader_reads.items[i].staging);
    array_finish(&recording->shader_reads);
    array_finish(&recording->counted_shaders);
    for (const struct shader_set *set = recording->shader_sets; set; set = set->next) {
        for (uint32_t i = 0; i < set->count; i++)
            pipeline_shaders_release(set->parts[i]);
    }
}

void recording_clear(struct recording *recording)
{
    if (recording_has_api_state(recording))
        recording->family->device->api_callbacks->clear_recording(recording);
    for (uint32_t i = 0; i < recording->child_count; i++) {
        ring_free(&recording->children[i].staging);
        recording_release(recording->children[i].recording);
    }
    if (recording->shader_sets || recording->counted_shaders.count)
        release_shaders(recording);
    if (recording->has_late_name)
        object_log_hold(&recording->family->device->object_log, recording->object, -1);
    slot_block_release(recording->blocks);
    host_read_release(recording->pending_read);
    arena_clear(&recording->arena);

    struct recording old = *recording;
    *recording = (struct recording){
        .references = 1,
        .family = old.family,
        .arena = old.arena,
        .ops = {old.ops.items, 0, old.ops.capacity},
        .ranges = {old.ranges.items, 0, old.ranges.capacity},
        .children = old.children,
        .child_capacity = old.child_capacity,
        .was_huge = old.was_huge,
    };
    for (size_t i = 0; i < ARRAY_LENGTH(old.labels); i++) {
        recording->labels[i].opened.items = old.labels[i].opened.items;
        recording->labels[i].opened.capacity = old.labels[i].opened.capacity;
    }
}

void recording_release(struct recording *recording)
{
    if (!recording || --recording->references > 0)
        return;
    recording_clear(recording);
    if (recording->was_huge)
        recording->family->device->huge_release_ns = os_monotonic_ns();
    arena_finish(&recording->arena);
    array_finish(&recording->ops);
    array_finish(&recording->ranges);
    for (size_t i = 0; i < ARRAY_LENGTH(recording->labels); i++)
        array_finish(&recording->labels[i].opened);
    memory_free(recording->children);
    memory_free(recording);
}

static bool is_reset_at_submit(const struct child *child)
{
    return !child->reset_by_parent && !child->is_plain_copy;
}

void recording_finalize(struct recording *recording)
{
    recording->result_count = 0;
    recording->oldest_frame = recording->follows_frames ? recording->begun_in_frame : UINT64_MAX;
    recording->total_ops = recording->ops.count + recording->repeated_ops + 1;
    for (size_t i = 0; i < recording->ranges.count; i++) {
        struct slot_range *range = &recording->ranges.items[i];
        range->offset = recording->result_count;
        recording->result_count += (uint64_t)range->count * range->source->values;
        recording->needs_reset = true;
        recording->has_frame_queries = recording->follows_frames;
        recording->has_host_reads |= range->source->host_read;
        recording->counts_hardware |= range->source->hardware.count > 0;
    }
    for (size_t i = 0; i < recording->shader_reads.count; i++) {
        struct shader_read *read = &recording->shader_reads.items[i];
        read->offset = recording->result_count;
        recording->result_count += read->shader->plan->value_count;
    }
    for (uint32_t i = 0; i < recording->child_count; i++) {
        struct child *child = &recording->children[i];
        child->offset = recording->result_count;
        recording->total_ops += child->recording->total_ops;
        recording->result_count += child->why_lost ? 0 : child->recording->result_count;
        recording->needs_reset |= child->recording->needs_reset && is_reset_at_submit(child);
        recording->has_frame_queries |= child->recording->has_frame_queries;
        recording->has_host_reads |= child->recording->has_host_reads;
        recording->counts_hardware |= child->recording->counts_hardware;
        recording->runs_once &= child->recording->result_count == 0 ||
                                (child->recording->runs_once && !child->reset_by_parent);
        recording->counted_segments += child->recording->counted_segments;
        recording->binds_twins |= child->recording->binds_twins && !child->is_plain_copy;
        recording->has_samples |= child->recording->has_samples;
        bool is_new = child->recording->execution_count <= 1;
        recording->is_unsampled |= is_new && child->recording->is_unsampled;
        if (is_new && child->recording->oldest_frame < recording->oldest_frame)
            recording->oldest_frame = child->recording->oldest_frame;
        recording->frame_labels += child->recording->frame_labels;
    }
    recording->was_huge |= recording->total_ops >= HUGE_OPS;
}

void recording_count_execution(struct recording *recording)
{
    if (recording->one_time)
        return;
    bool is_replay = recording->execution_count++ > 0;
    if (is_replay && recording->has_frame_queries)
        frames_note_replayed_queries(&recording->family->device->frames);
}

void recording_mark_incomplete(struct recording *recording)
{
    if (!recording->incomplete)
        device_drop_sample(recording->family->device);
    recording->incomplete = true;
}

const char *recording_copy_name(struct recording *recording, const char *text)
{
    const char *copy = arena_copy_text(&recording->arena, text ? text : "", SCOPE_NAME_MAX);
    if (!copy)
        recording_mark_incomplete(recording);
    return copy ? copy : "";
}

static bool take_block(struct recording *recording, struct slot_cursor *cursor,
                       struct slot_source *source, uint32_t count)
{
    const struct family *family = recording->family;
    struct slot_block *block = slot_block_take(source, cursor->block, count, cursor->is_for_arming);
    /* The host may not reset the slots of a command buffer that may be pending
     * (VUID-vkResetQueryPool-firstQuery-02741). */
    bool needs_commands = recording->simultaneous || !family->device->features.host_reset;
    if (block && family->copies && needs_commands && !slot_block_record_reset(block)) {
        slot_block_release(block);
        block = NULL;
    }
    if (!block)
        return false;
    block->next = recording->blocks;
    recording->blocks = block;
    *cursor = (struct slot_cursor){block, UINT32_MAX, cursor->is_for_arming};
    return true;
}

bool recording_take_slots(struct recording *recording, struct slot_cursor *cursor,
                          struct slot_source *source, uint32_t count, uint32_t wanted,
                          struct slot *slot)
{
    struct slot_block *block = cursor->block;
    if (!source || !array_reserve(&recording->ranges, 1))
        return false;
    if (!block || block->source != source || block->count - block->used < count) {
        if (!take_block(recording, cursor, source, count))
            return false;
        block = cursor->block;
    }

    uint32_t first = block->first + block->used;
    block->used += count;
    if (cursor->range == UINT32_MAX) {
        cursor->range = (uint32_t)recording->ranges.count++;
        recording->ranges.items[cursor->range] =
            (struct slot_range){source, block->pool, first, 0, 0};
    }
    struct slot_range *range = &recording->ranges.items[cursor->range];
    *slot = (struct slot){block->pool, first, {cursor->range, range->count, wanted}};
    range->count += wanted;
    if (wanted < count)
        cursor->range = UINT32_MAX;
    return true;
}

void recording_take_next_slots(struct recording *recording, struct slot_cursor *cursor,
                               uint32_t count)
{
    cursor->block->used += count;
    recording->ranges.items[cursor->range].count += count;
}

void recording_abandon_slots(struct recording *recording, struct slot_cursor *cursor,
                             const struct slot *slot)
{
    recording->ranges.items[slot->location.range].count -= slot->location.count;
    cursor->range = UINT32_MAX;
}

bool recording_take_timestamp(struct recording *recording, struct slot_cursor *cursor,
                              uint32_t views, struct slot *slot)
{
    struct family *family = recording->family;
    struct slot_source *source =
        cursor->block ? cursor->block->source
                      : slot_store_source(&family->slots, VK_QUERY_TYPE_TIMESTAMP, 0);
    /* With multiview a query takes one slot per view (VUID-vkCmdWriteTimestamp-query-00831). Only a
     * timestamp's first slot is meaningful, and some drivers never make the others available. */
    uint32_t count = views * family->device->quirks.timestamps_per_edge;
    return recording_take_slots(recording, cursor, source, count, views > 1 ? 1 : count, slot);
}

void recording_write_timestamp(const struct recording *recording, VkCommandBuffer cmdbuf,
                               const struct slot *slot, uint32_t views)
{
    const struct device *device = recording->family->device;
    for (uint32_t i = 0; i < device->quirks.timestamps_per_edge; i++) {
        device->vk.CmdWriteTimestamp(cmdbuf, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, slot->pool,
                                     slot->index + i * views);
    }
}

struct child *recording_add_child(struct recording *recording, struct recording *secondary)
{
    if (recording->child_count == recording->child_capacity) {
        uint32_t capacity = recording->child_capacity * 2 + 4;
        struct child *children = memory_alloc_or_reserve(capacity, sizeof(*children));
        if (!children)
            return NULL;
        if (recording->children)
            memcpy(children, recording->children, recording->child_count * sizeof(*children));
        memory_free(recording->children);
        recording->children = children;
        recording->child_capacity = capacity;
    }
    struct child *child = &recording->children[recording->child_count++];
    *child = (struct child){.recording = recording_hold(secondary)};
    return child;
}

void recording_for_each(struct recording *recording, uint64_t offset,
                        void (*callback)(struct recording *recording, uint64_t offset,
                                         void *context),
                        void *context)
{
    callback(recording, offset, context);
    for (uint32_t i = 0; i < recording->child_count; i++) {
        const struct child *child = &recording->children[i];
        if (is_reset_at_submit(child) && child->recording->result_count)
            recording_for_each(child->recording, offset + child->offset, callback, context);
    }
}

/* Resets on the host if `cmdbuf` is NULL. */
static void reset_own_slots(struct recording *recording, uint64_t offset, void *cmdbuf)
{
    (void)offset;
    const struct device *device = recording->family->device;
    for (const struct slot_block *block = recording->blocks; block; block = block->next) {
        /* Performance queries are reset on the host, because validation treats a reset in the same
         * submit as one in the same command buffer (VUID-vkCmdBeginQuery-None-02863). That is safe,
         * since a recording with such slots is never pending here. */
        if (!cmdbuf || (block->source->hardware.count && device->features.host_reset))
            device->features.reset_queries(device->handle, block->pool, block->first, block->used);
        else
            device->vk.CmdResetQueryPool(cmdbuf, block->pool, block->first, block->used);
    }
}

void recording_reset_slots(struct recording *recording, VkCommandBuffer cmdbuf)
{
    recording_for_each(recording, 0, reset_own_slots, cmdbuf);
}

void recording_reset_slots_on_host(struct recording *recording)
{
    recording_for_each(recording, 0, reset_own_slots, NULL);
}

void recording_order_copies(const struct recording *recording, VkCommandBuffer cmdbuf)
{
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
    };
    recording->family->device->vk.CmdPipelineBarrier(cmdbuf, VK_PIPELINE_STAGE_TRANSFER_BIT,
                                                     VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 1, &barrier,
                                                     0, NULL, 0, NULL);
}

static void copy_own_results(struct recording *recording, VkCommandBuffer cmdbuf,
                             const struct ring_region *to, uint64_t offset)
{
    const struct device_dispatch *vk = &recording->family->device->vk;
    VkDeviceSize start = to->offset + offset * sizeof(uint64_t);
    for (size_t i = 0; i < recording->ranges.count; i++) {
        const struct slot_range *range = &recording->ranges.items[i];
        /* WAIT makes the GPU, not the host, wait. Without it the copy is not ordered after the
         * query. */
        if (range->count && !range->source->host_read) {
            vk->CmdCopyQueryPoolResults(cmdbuf, range->pool, range->first, range->count, to->buffer,
                                        start + range->offset * sizeof(uint64_t),
                                        range->source->values * sizeof(uint64_t),
                                        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
        }
    }

    for (size_t i = 0; i < recording->shader_reads.count; i++) {
        const struct shader_read *read = &recording->shader_reads.items[i];
        VkBufferCopy range = {read->staging.offset, start + read->offset * sizeof(uint64_t),
                              read->shader->plan->value_count * sizeof(uint64_t)};
        vk->CmdCopyBuffer(cmdbuf, read->staging.buffer, to->buffer, 1, &range);
    }

    bool ordered = false;
    for (uint32_t i = 0; i < recording->child_count; i++) {
        const struct child *child = &recording->children[i];
        if (!child->staging.chunk)
            continue;
        if (!ordered)
            recording_order_copies(recording, cmdbuf);
        ordered = true;
        VkBufferCopy range = {
            .srcOffset = child->staging.offset,
            .dstOffset = start + child->offset * sizeof(uint64_t),
            .size = child->recording->result_count * sizeof(uint64_t),
        };
        vk->CmdCopyBuffer(cmdbuf, child->staging.buffer, to->buffer, 1, &range);
    }
}

void recording_copy_results(struct recording *recording, VkCommandBuffer cmdbuf,
                            const struct ring_region *region, uint64_t offset)
{
    copy_own_results(recording, cmdbuf, region, offset);
    for (uint32_t i = 0; i < recording->child_count; i++) {
        const struct child *child = &recording->children[i];
        if (!child->reset_by_parent && !child->staging.chunk && !child->why_lost)
            recording_copy_results(child->recording, cmdbuf, region, offset + child->offset);
    }
}
