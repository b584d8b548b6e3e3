/*
 * Timestamps in the program's command buffers. One is written only where work has been recorded
 * since the previous one, so scopes that meet share a timestamp.
 */
#pragma once

#include "layer/record/recorder.h"

/* Why a timestamp cannot be written here, as scope flags, or 0. */
static inline uint32_t recorder_why_untimed(const struct recorder *r)
{
    if (!r->recording->family->has_timestamps)
        return SCOPE_NO_TIMESTAMPS;
    if (r->state.render_pass.inside && r->device->quirks.renders_in_tiles)
        return SCOPE_TILED | (recorder_blockers(r) & ~(uint32_t)SCOPE_SECONDARY_CONTENTS);
    if (recorder_blockers(r))
        return recorder_blockers(r);
    /* VUID-vkCmdWriteTimestamp-suspended */
    if (r->state.suspension != SUSPENSION_OUTSIDE)
        return SCOPE_SUSPENDED;
    return r->state.sampling.time ? 0 : SCOPE_OTHER_PASS;
}

static inline void recorder_add_timestamp_op(struct recorder *r, struct result_location location)
{
    struct op *op = recording_next_op(r->recording);
    op->type = OP_TIMESTAMP;
    op->location = location;
    r->state.has_untimed_work = r->state.has_untimed_barrier = r->state.timestamp_pending = false;
}

/*
 * The usual case, inline: one view, no `isolate` barrier, and room in the current block. Otherwise
 * it does nothing and returns false.
 */
__attribute__((always_inline)) static inline bool recorder_try_fast_timestamp(struct recorder *r)
{
    struct recorder_state *state = &r->state;
    uint32_t count = r->device->quirks.timestamps_per_edge;
    struct slot slot;
    if (recorder_why_untimed(r) || state->render_pass.facts.views > 1 ||
        (!state->render_pass.inside && r->device->settings->isolate) ||
        !recording_extend_range(r->recording, &state->cursors[CURSOR_TIME], count, &slot))
        return false;
    recorder_add_timestamp_op(r, slot.location);
    for (uint32_t i = 0; i < count; i++) {
        r->vk->CmdWriteTimestamp(r->handle, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, slot.pool,
                                 slot.index + i);
    }
    return true;
}

/* The general case. Where Vulkan forbids a timestamp, it is written at the next legal place. */
void recorder_write_timestamp(struct recorder *r);

/*
 * Writes a timestamp if there is untimed work and the settings or the API need scopes to be timed.
 */
void recorder_timestamp(struct recorder *r);

/*
 * Call it before an action command. That proves that no render pass is suspended here, so a pending
 * timestamp is written now.
 */
void recorder_before_action(struct recorder *r);
/* Call it before work that takes time and belongs to no segment. */
void recorder_add_work(struct recorder *r);
