#include "layer/record/work.h"

#include "layer/record/barrier.h"
#include "layer/record/bindings.h"
#include "layer/record/edge.h"
#include "layer/record/segment.h"
#include "layer/record/timestamp.h"

static bool has_batches(const struct recorder *r)
{
    const struct settings *settings = r->device->settings;
    return !r->state.render_pass.inside && settings->detail != DETAIL_SUBMIT &&
           !r->recording->is_unsampled &&
           (settings->detail == DETAIL_PASS || settings->draw_share < 1 || recorder_blockers(r));
}

/* Call it right after the begin of a batch or command. */
static void add_grid(struct recorder *r, enum work_class work, enum scope_kind kind)
{
    if (work_traits[work].bind_point == BIND_COMPUTE)
        recording_add(r->recording,
                      (struct op){.type = OP_GRID, .kind = (uint8_t)kind, .grid = r->state.grid});
}

static void join_batch(struct recorder *r, enum work_class work)
{
    struct recorder_state *state = &r->state;
    if (state->batch_scope == work && !state->batch_scope_is_stale)
        return;
    recorder_end_segment(r);
    const struct pipeline_use *pipeline = pipeline_use_bound(r, work_traits[work].bind_point);
    recorder_add_edge(
        r, (struct op){
               .type = OP_BEGIN,
               .kind = SCOPE_BATCH,
               .edge.name = pipeline ? pipeline_use_name(pipeline) : work_traits[work].batch_name,
               .edge.pipeline = pipeline,
           });
    state->batch_grid_op = r->recording->ops.count;
    add_grid(r, work, SCOPE_BATCH);
    state->batch_scope = work;
    state->batch_scope_is_stale = false;
    recorder_choose_detail(r);
}

void work_open(struct recorder *r, enum work_class work, const char *name)
{
    struct recorder_state *state = &r->state;
    if (work == WORK_OTHER) {
        /* This class includes the begin and end of video coding, across which no query may be
         * active (VUID-vkCmdBeginVideoCodingKHR-None-07232). */
        recorder_end_segment(r);
        recorder_add_work(r);
        return;
    }
    repeat_stop(r);
    recorder_before_action(r);
    enum bind_point point = work_traits[work].bind_point;
    if (point != BIND_NONE && state->bindings[point].is_undescribed)
        pipeline_use_bound(r, point);
    if (has_batches(r))
        join_batch(r, work == WORK_DIRECT_DISPATCH ? WORK_DISPATCH : work);

    if (state->per_command_scopes && !recorder_blockers(r)) {
        state->command = name;
        state->command_work = work;
        recorder_add_edge(r, (struct op){
                                 .type = OP_BEGIN,
                                 .kind = (uint8_t)segment_kind(r, work),
                                 .edge.name = name,
                                 .edge.pipeline = pipeline_use_bound(r, point),
                             });
        state->command_op = r->recording->ops.count - 1;
        add_grid(r, work, SCOPE_DISPATCH);
    }
    if (state->segment.work != work) {
        if (state->segment.work != WORK_NONE)
            segment_close(r);
        segment_open(r, work);
    }
    barrier_join_segment(r);
    r->command_count++;
    /* The hooks' fast path passes nothing to a plain copy. */
    r->running = state->command || r->is_copying ? WORK_NONE : work;
}

void work_close(struct recorder *r)
{
    struct recorder_state *state = &r->state;
    recorder_add_edge(
        r, (struct op){.type = OP_END, .kind = (uint8_t)segment_kind(r, state->command_work)});
    repeat_start(r, state->command, state->command_op);
    state->command = NULL;
}

void work_barrier(struct recorder *r)
{
    repeat_stop(r);
    recorder_before_action(r);
    r->state.has_untimed_barrier = true;
    r->state.pending_barriers++;
    r->running = WORK_NONE;
}

void work_wait(struct recorder *r)
{
    recorder_end_segment(r);
    r->state.pending_barriers++;
    barrier_flush(r);
    recorder_add_work(r);
}

void work_unknown(struct recorder *r)
{
    /* The command may end a render pass, so no query is known to be valid from here on. */
    recorder_block_queries(r, SCOPE_UNKNOWN_COMMAND);
    if (r->state.suspension == SUSPENSION_UNKNOWN)
        recorder_starts_resuming(r);
    r->state.suspension = SUSPENSION_OUTSIDE;
    r->recording->has_action = true;
    segment_add_unknown(r);
}
