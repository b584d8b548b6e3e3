#include "layer/record/timestamp.h"

void recorder_write_timestamp(struct recorder *r)
{
    struct recorder_state *state = &r->state;
    if (recorder_why_untimed(r)) {
        state->timestamp_pending = true;
        return;
    }
    struct slot slot;
    uint32_t views = state->render_pass.facts.views;
    if (!recording_take_timestamp(r->recording, &state->cursors[CURSOR_TIME], views, &slot)) {
        state->blockers |= SCOPE_DROPPED;
        device_drop_sample(r->device);
        return;
    }
    if (r->device->settings->isolate && !state->render_pass.inside)
        device_full_barrier(r->device, r->handle);
    recording_write_timestamp(r->recording, r->handle, &slot, views);
    recorder_add_timestamp_op(r, slot.location);
}

void recorder_timestamp(struct recorder *r)
{
    if (r->state.has_untimed_work && (r->state.timestamps_scopes || r->recording->has_samples))
        recorder_write_timestamp(r);
}

void recorder_before_action(struct recorder *r)
{
    struct recorder_state *state = &r->state;
    bool first = !r->recording->has_action;
    r->recording->has_action = true;
    if (state->suspension == SUSPENSION_UNKNOWN)
        state->suspension = SUSPENSION_OUTSIDE;
    if (state->timestamp_pending && first && state->times_itself)
        recorder_write_timestamp(r);
    else if (state->timestamp_pending)
        recorder_timestamp(r);
    state->timestamp_pending = false;
    if (!first)
        return;
    r->recording->timed = !state->has_untimed_work;
    /* Any other recording may yet run in a sampled frame, or in a sample of the API. */
    r->skips_work = r->recording->is_unsampled && r->recording->one_time && !r->secondary &&
                    !state->waived_blockers;
}

void recorder_add_work(struct recorder *r)
{
    recorder_before_action(r);
    recording_add(r->recording, (struct op){.type = OP_WORK});
    r->state.has_untimed_work = true;
}
