#include "layer/record/work.h"

#include "layer/record/bindings.h"
#include "layer/record/pass.h"
#include "layer/record/segment.h"

void work_take_turn(struct recorder *r)
{
    if (r->state.rotates)
        r->state.detailed = frames_take_turn(&r->device->frames);
}

static bool has_batches(const struct recorder *r)
{
    const struct settings *settings = r->device->settings;
    return !r->state.pass.inside && settings->detail != DETAIL_SUBMIT &&
           (settings->detail == DETAIL_PASS || settings->draw_share < 1 || recorder_blocks(r));
}

static void join_batch(struct recorder *r, enum work_class work)
{
    struct recorder_state *state = &r->state;
    if (state->batch == work && !state->batch_is_stale)
        return;
    recorder_cut(r);
    const char *pipeline = bindings_name(r, work_traits[work].bind_point);
    recorder_add_edge(r, (struct op){
                             .type = OP_BEGIN,
                             .kind = SCOPE_BATCH,
                             .edge.name = pipeline ? pipeline : work_traits[work].batch_name,
                             .edge.pipeline = pipeline,
                         });
    state->batch = work;
    state->batch_is_stale = false;
    work_take_turn(r);
}

void work_open(struct recorder *r, enum work_class work, const char *name)
{
    struct recorder_state *state = &r->state;
    if (work == WORK_OTHER) {
        /* Among these are the edges of video coding (VUID-vkCmdBeginVideoCodingKHR-None-07232). */
        recorder_cut(r);
        recorder_add_work(r);
        return;
    }
    repeat_stop(r);
    recorder_act(r);
    if (has_batches(r))
        join_batch(r, work);

    if (state->detailed && !recorder_blocks(r)) {
        state->command = name;
        state->command_kind = segment_kind(r, work);
        recorder_add_edge(r, (struct op){
                                 .type = OP_BEGIN,
                                 .kind = (uint8_t)state->command_kind,
                                 .edge.name = name,
                                 .edge.pipeline = bindings_name(r, work_traits[work].bind_point),
                             });
    }
    state->command_op = r->recording->ops.count - 1;
    if (state->segment.work != work) {
        if (state->segment.work != WORK_NONE)
            segment_close(r);
        segment_open(r, work);
    }
    r->commands++;
    r->running = state->command ? WORK_NONE : work;
}

void work_close(struct recorder *r)
{
    struct recorder_state *state = &r->state;
    recorder_add_edge(r, (struct op){.type = OP_END, .kind = (uint8_t)state->command_kind});
    repeat_arm(r, state->command, state->command_op);
    state->command = NULL;
}

void work_barrier(struct recorder *r)
{
    repeat_stop(r);
    recorder_act(r);
    r->state.stalled = true;
}

void work_wait(struct recorder *r)
{
    recorder_cut(r);
    recorder_add_work(r);
}

void work_unknown(struct recorder *r)
{
    /* The command may end a render pass, so nothing is known to be legal from here on. */
    recorder_block(r, SCOPE_UNKNOWN_COMMAND);
    if (r->state.gap == GAP_UNKNOWN)
        pass_starts_resuming(r);
    r->state.gap = GAP_OUTSIDE;
    r->recording->has_action = true;
    segment_add_unknown(r);
}
