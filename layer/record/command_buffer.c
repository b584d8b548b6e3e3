#include "layer/record/command_buffer.h"

#include "layer/device/chain.h"
#include "layer/record/api_callbacks.h"
#include "layer/record/barrier.h"
#include "layer/record/edge.h"
#include "layer/record/late_name.h"
#include "layer/record/plain_copy.h"
#include "layer/record/render_pass.h"
#include "layer/record/timestamp.h"
#include "layer/record/timestamp_secondary.h"
#include "layer/record/work.h"

enum {
    LARGE_RECORDING_OPS = 2048,
    SINGLE_USE_STREAK = 32,
};

static void note_reuse(struct recorder *r, bool was_replayed)
{
    r->last_use = was_replayed ? USED_AGAIN : USED_ONCE;
    uint32_t streak = r->device->single_use_streak;
    if (was_replayed ? streak > 0 : streak < SINGLE_USE_STREAK)
        r->device->single_use_streak = was_replayed ? 0 : streak + 1;
}

/*
 * Predicts whether this recording is submitted only once. Many programs record every frame anew
 * without setting ONE_TIME_SUBMIT, so earlier recordings count as evidence.
 */
static bool will_run_once(const struct recorder *r)
{
    return r->recording->one_time || r->last_use == USED_ONCE ||
           (r->last_use == NOT_USED && r->device->single_use_streak == SINGLE_USE_STREAK);
}

void recorder_reset(struct recorder *r)
{
    struct recording *recording = r->recording;
    r->state.is_open = false;
    if (recording && recording_has_api_state(recording))
        r->device->api_callbacks->abandon_recording(r);
    if (recording && !recording->one_time && recording->has_commands &&
        recording->execution_count > 0)
        note_reuse(r, recording->execution_count > 1);
    /* The worker often still holds the previous recording. Fresh memory would cost a page fault
     * every few dozen draws, so a large command buffer alternates between two recordings. */
    if (recording && recording->references > 1 && recording->ops.capacity >= LARGE_RECORDING_OPS) {
        r->recording = r->spare;
        r->spare = recording;
    }
    if (r->recording && r->recording->references == 1) {
        recording_clear(r->recording);
    } else {
        recording_release(r->recording);
        r->recording = NULL;
    }
    timestamp_secondary_forget_inheritance(r);
    plain_copy_free(r);
    r->is_reset = true;
    if (r->frees_at_reset)
        recorder_trim(r);
}

static void release_if_huge(struct recording **recording)
{
    if (*recording && (*recording)->was_huge) {
        recording_release(*recording);
        *recording = NULL;
    }
}

void recorder_trim(struct recorder *r)
{
    release_if_huge(&r->spare);
    if (r->is_reset)
        release_if_huge(&r->recording);
    r->frees_at_reset = !r->is_reset;
}

/*
 * Returns a scope flag if two executions of this recording could use the same slots with no reset
 * between them. It then gets no queries.
 */
static uint32_t reuse_blockers(const struct recorder *r, bool continues_pass)
{
    const struct family *family = r->recording->family;
    bool simultaneous = r->recording->simultaneous;
    bool keeps_plain_copy = r->plain_copy && !r->device->may_lose_plain_copies;
    bool lacks_reset = (continues_pass && !keeps_plain_copy) || !family->copies;
    /* Executions on two queues are not ordered (VUID-vkCmdWriteTimestamp-None-00830). A reset
     * cannot be recorded inside a render pass, or on a family without graphics or compute. */
    if (simultaneous && (family->queue_count > 1 || lacks_reset))
        return SCOPE_SIMULTANEOUS_USE;
    if (r->secondary && r->device->features.nested &&
        (lacks_reset || (continues_pass && family->queue_count > 1)))
        return SCOPE_NESTED;
    return 0;
}

static void inherit(struct recorder *r, const VkCommandBufferInheritanceInfo *inherited,
                    bool continues_pass)
{
    struct recorder_state *state = &r->state;
    /* VUID-vkCmdExecuteCommands-pCommandBuffers-00105 */
    if (r->device->features.inherited_queries) {
        state->program_queries[0] = inherited->pipelineStatistics != 0;
        state->program_queries[1] = inherited->occlusionQueryEnable != 0;
        state->program_counters = (state->program_queries[0] ? BUILTIN_STATISTICS : 0) |
                                  (state->program_queries[1] ? BUILTIN_OCCLUSION : 0);
    }
    const VkCommandBufferInheritanceConditionalRenderingInfoEXT *condition =
        chain_find(inherited->pNext,
                   VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_CONDITIONAL_RENDERING_INFO_EXT);
    state->inherits_condition = condition && condition->conditionalRenderingEnable;
    const struct chained_uint32 *tiles = chain_find(inherited->pNext, STRUCTURE_TYPE_TILE_SHADING);
    if (tiles && (tiles->value & TILE_SHADING_PER_TILE))
        state->blockers |= SCOPE_PER_TILE;
    if (continues_pass) {
        render_pass_inherit(r, inherited);
        timestamp_secondary_keep_inheritance(r, inherited);
    }
}

static void choose_sampling(struct recorder *r)
{
    struct device *device = r->device;
    const struct settings *settings = device->settings;
    struct recording *recording = r->recording;
    struct recorder_state *state = &r->state;

    /* Queries cannot be taken out again, so a budget cannot hold if they are replayed. Without
     * ONE_TIME_SUBMIT it takes a long streak to rule that out: a resize also makes a short one. */
    bool has_budget = settings->budget > 0;
    recording->follows_frames =
        recording->one_time ||
        (has_budget && will_run_once(r) && device->single_use_streak == SINGLE_USE_STREAK);
    if (has_budget && !recording->follows_frames) {
        state->blockers |= SCOPE_REPLAYED;
        frames_note_possible_replay(&device->frames);
    } else if (!frames_recording_needs_queries(&device->frames, recording->follows_frames,
                                               &recording->begun_in_frame)) {
        state->blockers |= SCOPE_NOT_SAMPLED;
    }
    recording->is_unsampled = has_budget && (state->blockers & SCOPE_NOT_SAMPLED);
    if (device->plan && device->plan->pass_count > 0) {
        state->sampling =
            recording->family
                ->counter_passes[frames_turn(&device->frames) % device->plan->pass_count];
    }
    state->wanted_builtins = device->wanted_builtins;
    state->wants_hardware = device->wants_hardware;
    state->wants_shaders = device->wants_shaders;
    state->timestamps_scopes = settings->detail != DETAIL_SUBMIT || settings->frame_end_label[0];
    /* A secondary cannot know under which labels it will run. */
    if (settings->labels[0] && !r->secondary)
        state->blockers |= SCOPE_FILTERED;

    /* `draw_share` picks other render passes in each frame. A recording that is submitted many
     * times cannot change, so all of its draws are sampled. */
    bool can_rotate = settings->draw_share == 0 || will_run_once(r);
    state->uses_draw_share =
        settings->detail == DETAIL_DRAW && settings->draw_share < 1 && can_rotate;
    state->per_command_scopes = settings->detail == DETAIL_DRAW && !state->uses_draw_share;
}

/*
 * A secondary has to write its own first timestamp. So does a primary that may be submitted with no
 * injected command buffer before it; see layer/submit/self_timed.h.
 */
static void choose_first_timestamp(struct recorder *r)
{
    struct recording *recording = r->recording;
    struct recorder_state *state = &r->state;
    recording->runs_once = !recording->simultaneous && !state->reset_by_parent && will_run_once(r);
    state->times_itself = !r->secondary && recording->runs_once && !state->blockers &&
                          device_polls_queries(r->device);
    state->has_untimed_work = state->timestamp_pending = r->secondary || state->times_itself;
}

bool recorder_begin(struct recorder *r, const VkCommandBufferBeginInfo *info)
{
    size_t last_op_count = r->recording ? r->recording->ops.count : 0;
    recorder_reset(r);
    r->is_reset = false;
    if (!r->recording)
        r->recording = recording_create(r->pool->family);
    if (!r->recording)
        return false;
    (void)array_reserve(&r->recording->ops, last_op_count);
    late_name_begin(r);
    r->recording->one_time = info->flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
    r->recording->simultaneous = info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;

    r->running = WORK_NONE;
    r->skips_work = false;
    r->state = (struct recorder_state){
        .is_open = true,
        .usage = info->flags,
        .render_pass.facts.views = 1,
        .reset_by_parent =
            r->secondary && (r->recording->simultaneous || r->device->features.nested),
    };
    choose_sampling(r);

    bool continues_pass =
        r->secondary && (info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT);
    if (continues_pass)
        plain_copy_begin(r, info);
    r->state.blockers |= reuse_blockers(r, continues_pass);
    if (r->pool->is_protected)
        r->state.blockers |= SCOPE_PROTECTED; /* VUID-vkCmdBeginQuery-commandBuffer-01885 */
    if (r->device->features.program_counts_hardware)
        r->state.blockers |= SCOPE_PROGRAM_QUERY; /* VUID-vkCmdBeginQuery-queryPool-03224 */
    if (r->device->lost)
        r->state.blockers |= SCOPE_DEVICE_LOST;
    /* For a primary, pInheritanceInfo is ignored and may be garbage. */
    if (r->secondary && info->pInheritanceInfo)
        inherit(r, info->pInheritanceInfo, continues_pass);
    if (r->secondary && r->device->has_collectors)
        r->device->api_callbacks->begin_secondary(r);
    choose_first_timestamp(r);
    if (r->device->has_unseen_commands)
        work_unknown(r);
    return true;
}

bool recorder_end(struct recorder *r)
{
    struct recording *recording = r->recording;
    struct recorder_state *state = &r->state;
    recorder_end_segment(r); /* VUID-vkEndCommandBuffer-commandBuffer-00061 */
    barrier_flush(r);
    state->is_open = false;
    plain_copy_end(r);
    if (recording->cmd_bindings)
        r->device->api_callbacks->end_recording(r);
    /* A barrier's time normally goes to the work after it. A barrier at the very end has none, so
     * it counts as work itself. */
    if (state->has_untimed_barrier && state->suspension == SUSPENSION_OUTSIDE &&
        !state->render_pass.inside)
        recorder_add_work(r);
    if (r->secondary && recording->has_action)
        recorder_timestamp(r);
    else if (state->times_itself && recording->has_action && state->has_untimed_work)
        recorder_write_timestamp(r);
    recording->timed &= !state->has_untimed_work &&
                        (r->secondary || (state->times_itself && !recording->starts_resuming &&
                                          state->suspension == SUSPENSION_OUTSIDE));
    render_pass_abandon(r);
    recording->ends_suspended =
        state->suspension == SUSPENSION_INSIDE || (state->blockers & SCOPE_UNKNOWN_COMMAND);
    recording_finalize(recording);
    recording->in_untimed_counter_pass =
        !recording->has_samples &&
        (recording->binds_twins ||
         (r->device->wants_time && recording->family->has_timestamps && !state->sampling.time &&
          !(state->blockers & (SCOPE_NOT_SAMPLED | SCOPE_REPLAYED))));
    return !state->failed;
}
