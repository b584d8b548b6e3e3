#include "layer/device/frame_watch.h"

#include "layer/device/frames.h"

/* A label that ends just after a frame's end still belongs to that frame. */
void frame_watch_offer_origin(struct frame_watch *watch, const struct frame_call *call,
                              uint64_t sequence)
{
    if (!watch->is_between_frames || call->ends_queue_label || !watch->wants_origin ||
        watch->has_origin)
        return;
    watch->origin = watch->latest;
    watch->origin.origin.sequence = sequence;
    watch->wants_origin = false;
    watch->has_origin = true;
}

static void judge_frame(struct frame_watch *watch, struct watched_frame frame, bool may_be_slow)
{
    if (!may_be_slow || !frame.from_ns)
        return;
    bool is_slow = frame.to_ns > frame.from_ns + watch->slow_ns;
    if (watch->steady_frames < STEADY_FRAMES) {
        watch->has_slow_startup |= is_slow;
        watch->steady_frames = is_slow ? 0 : watch->steady_frames + 1;
    } else if (is_slow && !watch->has_slow) {
        watch->slow = frame;
        watch->has_slow = true;
    }
}

void frame_watch_add_call(struct frame_watch *watch, const struct frame_call *call,
                          struct frame_count count, const struct frame_position *before,
                          const struct frame_position *after, bool may_be_slow)
{
    struct capture_origin *origin = &watch->latest.origin;
    uint64_t earlier_frame = frame_number(count, before), frame = frame_number(count, after);
    origin->position = *after;
    if (frame != earlier_frame || !call->ends_queue_label) {
        watch->is_between_frames = frame != earlier_frame;
        origin->last_call = *before;
        origin->last_call_ns = call->cpu_ns;
    }
    if (call->type == RECORD_SUBMIT) {
        /* Work may follow the last label that ends in the call. */
        origin->last_work = *after;
        origin->last_work.submits--;
        origin->last_work.boundaries -= call->ends_boundary;
    }
    watch->latest.frame = frame;
    watch->latest.is_in_work = after->submits && frame_number(count, &origin->last_work) >= frame;

    if (frame == earlier_frame || !watch->slow_ns)
        return;
    judge_frame(watch, (struct watched_frame){earlier_frame, watch->frame_from_ns, call->cpu_ns},
                may_be_slow);
    watch->frame_from_ns = call->cpu_ns;
}

void frame_watch_restart(struct frame_watch *watch)
{
    watch->frame_from_ns = 0;
    watch->steady_frames = 0;
}

bool frame_watch_take_origin(struct frame_watch *watch, struct frame_origin *origin)
{
    if (!watch->has_origin)
        return false;
    *origin = watch->origin;
    watch->has_origin = false;
    return true;
}

bool frame_watch_take_slow_frame(struct frame_watch *watch, struct watched_frame *slow)
{
    if (!watch->has_slow)
        return false;
    *slow = watch->slow;
    watch->has_slow = false;
    return true;
}
