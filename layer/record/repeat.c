#include "layer/record/repeat.h"

static void limit_by(struct repeat *repeat, const struct slot_cursor *cursor, uint32_t slots_each)
{
    uint32_t room = (cursor->block->count - cursor->block->used) / slots_each;
    if (room < repeat->limit)
        repeat->limit = room;
}

void repeat_start(struct recorder *r, const char *name, size_t first_op)
{
    struct recorder_state *state = &r->state;
    struct repeat *repeat = &state->repeat;
    if (state->render_pass.facts.views > 1 || recorder_blockers(r) || r->recording->incomplete ||
        state->segment.shaders || state->segment.has_shader_counts ||
        state->segment.cpu_counts[CPU_BARRIERS] ||
        (r->device->settings->isolate && !state->render_pass.inside))
        return;

    *repeat = (struct repeat){
        .name = name,
        .limit = UINT32_MAX,
        .first_op = (uint32_t)first_op,
        .op_count = (uint32_t)(r->recording->ops.count - first_op),
    };
    for (uint32_t i = 0; i < state->segment.query_count; i++)
        limit_by(repeat, &state->cursors[state->segment.uses[i]], 1);
    if (!state->has_untimed_work) {
        const struct slot_cursor *cursor = &state->cursors[CURSOR_TIME];
        repeat->timestamps = r->device->quirks.timestamps_per_edge;
        repeat->time_pool = cursor->block->pool;
        repeat->time_index = cursor->block->first + cursor->block->used - repeat->timestamps;
        limit_by(repeat, cursor, repeat->timestamps);
    }
}

void repeat_flush(struct recorder *r)
{
    struct recorder_state *state = &r->state;
    struct repeat *repeat = &state->repeat;
    for (uint32_t i = 0; i < state->segment.query_count; i++) {
        recording_take_next_slots(r->recording, &state->cursors[state->segment.uses[i]],
                                  repeat->count);
    }
    if (repeat->timestamps) {
        recording_take_next_slots(r->recording, &state->cursors[CURSOR_TIME],
                                  repeat->count * repeat->timestamps);
    }
    repeat_store(r);
    r->recording->repeated_ops += (uint64_t)repeat->count * repeat->op_count;
    repeat->count = 0;
}
