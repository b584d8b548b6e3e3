#include "layer/record/timestamp_secondary.h"

#include "layer/device/chain.h"

struct inheritance {
    struct arena arena;
    VkCommandBufferInheritanceInfo info;
};

/* Points `*array` to a copy of itself. */
static bool keep_array(struct arena *arena, const uint32_t **array, uint32_t count)
{
    if (!*array || count == 0) {
        *array = NULL;
        return true;
    }
    *array = arena_copy(arena, *array, count * sizeof(uint32_t));
    return *array != NULL;
}

/*
 * Copies the arrays that a struct points to. False for a struct that the layer cannot copy
 * completely.
 */
static bool keep_contents(struct arena *arena, VkBaseOutStructure *node)
{
    switch ((uint32_t)node->sType) {
    case VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO: {
        VkCommandBufferInheritanceRenderingInfo *rendering = (void *)node;
        rendering->pColorAttachmentFormats =
            arena_copy(arena, rendering->pColorAttachmentFormats,
                       rendering->colorAttachmentCount * sizeof(VkFormat));
        return rendering->pColorAttachmentFormats != NULL;
    }
    case VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO: {
        VkRenderingAttachmentLocationInfo *locations = (void *)node;
        return keep_array(arena, &locations->pColorAttachmentLocations,
                          locations->colorAttachmentCount);
    }
    case VK_STRUCTURE_TYPE_RENDERING_INPUT_ATTACHMENT_INDEX_INFO: {
        VkRenderingInputAttachmentIndexInfo *inputs = (void *)node;
        return keep_array(arena, &inputs->pColorAttachmentInputIndices,
                          inputs->colorAttachmentCount) &&
               keep_array(arena, &inputs->pDepthInputAttachmentIndex, 1) &&
               keep_array(arena, &inputs->pStencilInputAttachmentIndex, 1);
    }
    case VK_STRUCTURE_TYPE_ATTACHMENT_SAMPLE_COUNT_INFO_AMD: {
        VkAttachmentSampleCountInfoAMD *samples = (void *)node;
        const uint32_t *counts = (const uint32_t *)samples->pColorAttachmentSamples;
        bool kept = keep_array(arena, &counts, samples->colorAttachmentCount);
        samples->pColorAttachmentSamples = (const VkSampleCountFlagBits *)counts;
        return kept;
    }
    case VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_CONDITIONAL_RENDERING_INFO_EXT:
    case VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDER_PASS_TRANSFORM_INFO_QCOM:
    case VK_STRUCTURE_TYPE_MULTIVIEW_PER_VIEW_ATTRIBUTES_INFO_NVX:
        return true;
    default:
        return false;
    }
}

static bool keep_chain(struct inheritance *kept, const VkCommandBufferInheritanceInfo *info)
{
    kept->info = *info;
    VkBaseOutStructure *last = (VkBaseOutStructure *)&kept->info;
    last->pNext = NULL;
    for (const VkBaseInStructure *node = info->pNext; node; node = node->pNext) {
        /* With a render pass this struct is ignored, and its array may be garbage. */
        if (info->renderPass &&
            node->sType == VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO)
            continue;
        VkBaseOutStructure *copy = chain_copy_node(&kept->arena, node);
        if (!copy || !keep_contents(&kept->arena, copy))
            return false;
        copy->pNext = NULL;
        last->pNext = copy;
        last = copy;
    }
    return true;
}

void timestamp_secondary_keep_inheritance(struct recorder *secondary,
                                          const VkCommandBufferInheritanceInfo *info)
{
    if (!secondary->state.reset_by_parent)
        return;
    secondary->inheritance = memory_alloc(1, sizeof(struct inheritance));
    if (secondary->inheritance && !keep_chain(secondary->inheritance, info))
        timestamp_secondary_forget_inheritance(secondary);
}

void timestamp_secondary_forget_inheritance(struct recorder *secondary)
{
    if (secondary->inheritance)
        arena_finish(&secondary->inheritance->arena);
    memory_free(secondary->inheritance);
    secondary->inheritance = NULL;
}

/* A primary's timestamp secondaries are re-recorded with it. They are idle whenever it is. */
static VkCommandBuffer next_secondary(struct recorder *r)
{
    if (r->state.timestamp_secondaries_used == r->timestamp_secondaries.count) {
        VkCommandBuffer timestamp_secondary =
            array_reserve(&r->timestamp_secondaries, 1) ? recorder_allocate_secondary(r) : NULL;
        if (!timestamp_secondary)
            return NULL;
        r->timestamp_secondaries.items[r->timestamp_secondaries.count++] = timestamp_secondary;
    }
    return r->timestamp_secondaries.items[r->state.timestamp_secondaries_used++];
}

static VkCommandBuffer record_timestamp(struct recorder *r, VkCommandBufferInheritanceInfo info)
{
    /* The neighbour's render pass need only be compatible, and may be gone by now. */
    info.renderPass = r->state.render_pass.handle;
    info.framebuffer = VK_NULL_HANDLE;
    VkCommandBufferBeginInfo begin = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        /* VUID-vkQueueSubmit-pCommandBuffers-00073 */
        .flags = VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT |
                 (r->state.usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT),
        .pInheritanceInfo = &info,
    };
    VkCommandBuffer timestamp_secondary = next_secondary(r);
    if (!timestamp_secondary ||
        r->vk->BeginCommandBuffer(timestamp_secondary, &begin) != VK_SUCCESS)
        return NULL;

    struct slot slot;
    struct slot_cursor *cursor = &r->state.cursors[CURSOR_TIME];
    uint32_t views = r->state.render_pass.facts.views;
    bool taken = recording_take_timestamp(r->recording, cursor, views, &slot);
    if (taken)
        recording_write_timestamp(r->recording, timestamp_secondary, &slot, views);
    bool ended = r->vk->EndCommandBuffer(timestamp_secondary) == VK_SUCCESS;
    if (taken && !ended)
        recording_abandon_slots(r->recording, cursor, &slot);
    if (!taken || !ended)
        return NULL;
    recording_add(r->recording, (struct op){.type = OP_TIMESTAMP, .location = slot.location});
    return timestamp_secondary;
}

static bool wants_timestamp(const struct recorder *primary, const struct recorder *neighbour)
{
    const struct recorder_state *state = &primary->state;
    uint32_t blockers = recorder_blockers(primary) & ~(uint32_t)SCOPE_SECONDARY_CONTENTS;
    /* The settings do not limit the API's samples, even in a primary that is not attached. */
    if (neighbour->recording->has_samples && neighbour->state.cursors[CURSOR_TIME].block)
        return !(blockers & ~SCOPE_FLAGS_OF_SETTINGS);
    return !blockers && state->sampling.time &&
           (state->timestamps_scopes || primary->recording->has_samples);
}

VkCommandBuffer timestamp_secondary_record(struct recorder *primary,
                                           const struct recorder *neighbour)
{
    struct recorder_state *state = &primary->state;
    /* Inside a secondary it would add a level of nesting, which the device may not support. */
    if (!state->has_untimed_work || primary->secondary || !neighbour->inheritance ||
        primary->device->quirks.renders_in_tiles || !wants_timestamp(primary, neighbour))
        return NULL;
    VkCommandBuffer timestamp_secondary = record_timestamp(primary, neighbour->inheritance->info);
    if (timestamp_secondary) {
        state->has_untimed_work = false;
    } else {
        state->blockers |= SCOPE_DROPPED;
        device_drop_sample(primary->device);
    }
    return timestamp_secondary;
}
