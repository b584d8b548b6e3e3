#include "layer/record/shader_reads.h"

#include "layer/device/device.h"
#include "layer/shaders/rewrite.h"

struct counted_shader *shader_reads_find(const struct recording *recording,
                                         const struct stage_shader *shader)
{
    for (size_t i = recording->counted_shaders.count; i-- > 0;) {
        if (recording->counted_shaders.items[i].shader == shader)
            return &recording->counted_shaders.items[i];
    }
    return NULL;
}

static bool add_counted(struct recording *recording, struct counted_shader added)
{
    struct counted_shader *known = shader_reads_find(recording, added.shader);
    if (known)
        known->is_unread |= added.is_unread;
    return known || array_push(&recording->counted_shaders, added);
}

void shader_reads_note_run(struct recording *recording, const struct shader_set *set)
{
    for (uint32_t part = 0; part < set->count; part++) {
        const struct pipeline_shaders *pipeline = set->parts[part];
        for (uint32_t i = 0; shader_set_counts(set, part) && i < pipeline->count; i++) {
            if (!add_counted(recording,
                             (struct counted_shader){pipeline->shaders[i], .is_unread = true}))
                recording_mark_incomplete(recording);
        }
    }
}

bool shader_reads_adopt(struct recording *recording, const struct recording *executed)
{
    bool has_all = true;
    for (size_t i = 0; i < executed->counted_shaders.count; i++)
        has_all &= add_counted(recording, executed->counted_shaders.items[i]);
    return has_all;
}

bool shader_reads_add(struct recording *recording)
{
    for (size_t i = 0; i < recording->counted_shaders.count; i++) {
        struct counted_shader *counted = &recording->counted_shaders.items[i];
        if (!counted->is_unread)
            continue;
        struct shader_read read = {.shader = counted->shader};
        if (!array_reserve(&recording->shader_reads, 1) ||
            !ring_alloc(&recording->family->staging, read.shader->plan->value_count, &read.staging))
            return false;
        recording->shader_reads.items[recording->shader_reads.count++] = read;
        counted->is_unread = false;
    }
    return true;
}

static VkDeviceSize size_of_values(const struct stage_shader *shader)
{
    return shader->plan->value_count * sizeof(uint64_t);
}

static void record_clear(const struct device *device, VkCommandBuffer cmdbuf,
                         const struct stage_shader *shader)
{
    device->vk.CmdFillBuffer(cmdbuf, shader->values.buffer, shader->values.offset,
                             size_of_values(shader), 0);
}

void shader_reads_record(const struct recording *recording, VkCommandBuffer cmdbuf, size_t first)
{
    const struct device *device = recording->family->device;
    const struct shader_read *reads = recording->shader_reads.items;
    size_t end = recording->shader_reads.count;
    if (first == end)
        return;
    device_full_barrier(device, cmdbuf);
    for (size_t i = first; i < end; i++) {
        const struct stage_shader *shader = reads[i].shader;
        VkBufferCopy range = {shader->values.offset, reads[i].staging.offset,
                              size_of_values(shader)};
        device->vk.CmdCopyBuffer(cmdbuf, shader->values.buffer, reads[i].staging.buffer, 1, &range);
    }
    recording_order_copies(recording, cmdbuf);
    for (size_t i = first; i < end; i++)
        record_clear(device, cmdbuf, reads[i].shader);
    device_full_barrier(device, cmdbuf);
}

void shader_reads_record_clear(const struct recording *recording, VkCommandBuffer cmdbuf)
{
    const struct device *device = recording->family->device;
    if (recording->counted_shaders.count == 0)
        return;
    device_full_barrier(device, cmdbuf);
    for (size_t i = 0; i < recording->counted_shaders.count; i++)
        record_clear(device, cmdbuf, recording->counted_shaders.items[i].shader);
    device_full_barrier(device, cmdbuf);
}
