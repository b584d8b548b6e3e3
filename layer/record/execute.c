#include "layer/record/execute.h"

#include "layer/record/api_callbacks.h"
#include "layer/record/barrier.h"
#include "layer/record/bindings.h"
#include "layer/record/edge.h"
#include "layer/record/late_name.h"
#include "layer/record/plain_copy.h"
#include "layer/record/shader_reads.h"
#include "layer/record/slot_reuse.h"
#include "layer/record/timestamp.h"
#include "layer/record/timestamp_secondary.h"

/* One vkCmdExecuteCommands of the program. `buffers` are those not yet passed to the driver. */
struct execute_call {
    struct recorder *r;
    VkCommandBuffer *buffers;
    uint32_t count;
};

static void flush(struct execute_call *call)
{
    if (call->count)
        call->r->vk->CmdExecuteCommands(call->r->handle, call->count, call->buffers);
    call->count = 0;
}

/* Writes a timestamp before or after a secondary that has none of its own. */
static void time_edge(struct execute_call *call, const struct recorder *secondary)
{
    struct recorder *r = call->r;
    if (r->state.render_pass.inside) {
        /* Splitting the call would lose the state that its secondaries inherit from each other, so
         * the timestamp goes into the same call, in a secondary of the layer's. */
        VkCommandBuffer timestamp_secondary = timestamp_secondary_record(r, secondary);
        if (timestamp_secondary)
            call->buffers[call->count++] = timestamp_secondary;
    } else if (r->state.has_untimed_work && !recorder_why_untimed(r)) {
        flush(call);
        recorder_timestamp(r);
    }
}

/* Copies a secondary's results to staging memory, before its next execution overwrites them. */
static void stage_results(struct execute_call *call, struct child *child)
{
    struct recorder *r = call->r;
    /* VUID-vkCmdCopyQueryPoolResults-suspended */
    if (child->recording->ends_suspended)
        child->why_lost = SCOPE_SUSPENDED;
    else if (!child->recording->has_samples)
        child->why_lost = recorder_blockers(r) & ~(uint32_t)SCOPE_FILTERED;
    else
        child->why_lost = recorder_blockers(r) & ~SCOPE_FLAGS_OF_SETTINGS;
    if (child->why_lost)
        return;
    if (!ring_alloc(&r->recording->family->staging, child->recording->result_count,
                    &child->staging)) {
        child->why_lost = SCOPE_DROPPED;
        device_drop_sample(r->device);
        return;
    }
    flush(call);
    recording_order_copies(r->recording, r->handle);
    recording_copy_results(child->recording, r->handle, &child->staging, 0);
}

/* No reset or copy may be recorded inside a render pass, so both are postponed until after it. */
static void defer_reset(struct recording *recording, struct child *child)
{
    if (!recording->has_deferred_resets)
        recording->first_deferred_child = recording->child_count - 1;
    recording->has_deferred_resets = child->reset_deferred = true;
    child->reset_by_parent = false;
}

void execute_run_deferred_resets(struct recorder *r)
{
    struct recording *recording = r->recording;
    if (!recording->has_deferred_resets)
        return;
    recording->has_deferred_resets = false;
    for (uint32_t i = recording->first_deferred_child; i < recording->child_count; i++) {
        struct child *child = &recording->children[i];
        if (child->reset_deferred && !child->why_lost)
            stage_results(&(struct execute_call){.r = r}, child);
        if (child->reset_deferred)
            recording_reset_slots(child->recording, r->handle);
    }
    recorder_add_work(r);
}

static void add_edge(struct recorder *r, enum op_type type, const struct recorder *secondary,
                     const struct child *child)
{
    uint32_t why_untimed = recorder_blockers(secondary) | recorder_why_untimed(r) |
                           (child->is_plain_copy ? SCOPE_SIMULTANEOUS_USE : 0);
    const char *name = given_name_or(&secondary->name, NULL);
    recording_add(r->recording,
                  (struct op){
                      .type = (uint8_t)type,
                      .kind = SCOPE_SECONDARY,
                      .flags = why_untimed,
                      .edge.name = name && type == OP_BEGIN
                                       ? recording_copy_name(r->recording, name)
                                       : SCOPE_NAME_OF_SECONDARY,
                      .edge.object = type == OP_BEGIN ? late_name_expect(secondary) : 0,
                  });
}

/* Adds the child for one execution. NULL when even the memory reserve is exhausted. */
static struct child *add_child(struct recorder *r, const struct recorder *secondary)
{
    struct recording *recording = secondary->recording;
    bool has_slots = slot_reuse_claim(r, secondary);
    struct child *child = recording_add_child(r->recording, recording);
    if (!child)
        return NULL;
    recording_count_execution(recording);
    if (!has_slots) {
        child->why_lost = SCOPE_SIMULTANEOUS_USE;
        child->is_plain_copy = secondary->plain_copy != NULL;
        if (child->is_plain_copy)
            return child;
        slot_reuse_give_up(recording);
    }
    if (!shader_reads_adopt(r->recording, recording))
        recording_mark_incomplete(r->recording);
    child->reset_by_parent = secondary->state.reset_by_parent && recording->result_count;
    if (child->reset_by_parent && secondary->state.render_pass.inherited)
        defer_reset(r->recording, child);
    return child;
}

static void execute_one(struct execute_call *call, const struct recorder *secondary)
{
    struct recorder *r = call->r;
    struct recorder_state *state = &r->state;
    struct recording *recording = secondary->recording;
    struct child *child = add_child(r, secondary);
    if (!child) {
        state->failed = true;
        return;
    }
    if (recording->has_samples && !r->secondary)
        r->device->api_callbacks->execute_secondary(r, recording);
    bool timed = recording->timed && !child->why_lost &&
                 !(child->reset_by_parent && recording->ends_suspended);

    if (recording->starts_resuming && state->suspension == SUSPENSION_UNKNOWN) {
        recorder_starts_resuming(r);
        r->recording->has_action = true;
        state->suspension = SUSPENSION_INSIDE;
    } else if (recording->has_action && !recording->starts_resuming) {
        /* A pending timestamp must come before the secondaries that wait in `call`. If there are
         * any, it would be out of order, so it is dropped. */
        state->timestamp_pending = state->timestamp_pending && call->count == 0;
        recorder_before_action(r);
    }
    if (!timed)
        time_edge(call, secondary);
    /* Synchronization validation overlooks the barriers that a secondary has before its reads. */
    if (recording->counted_shaders.count && !child->is_plain_copy && !state->render_pass.inside &&
        state->suspension == SUSPENSION_OUTSIDE && !(state->blockers & SCOPE_UNKNOWN_COMMAND)) {
        flush(call);
        device_full_barrier(r->device, r->handle);
    }
    if (child->reset_by_parent) {
        flush(call);
        recording_reset_slots(recording, r->handle);
        if (timed)
            recording_add(r->recording, (struct op){.type = OP_WORK});
    }

    add_edge(r, OP_BEGIN, secondary, child);
    recording_add(r->recording, (struct op){.type = OP_EXECUTE,
                                            .flags = state->conditional ? SCOPE_CONDITIONAL : 0,
                                            .child = r->recording->child_count - 1});
    call->buffers[call->count++] = child->is_plain_copy ? secondary->plain_copy : secondary->handle;
    if (recording->has_action && !state->render_pass.inside)
        state->suspension = recording->ends_suspended ? SUSPENSION_INSIDE : SUSPENSION_OUTSIDE;
    if ((secondary->state.blockers & SCOPE_UNKNOWN_COMMAND) && !state->render_pass.inside)
        state->blockers |= SCOPE_UNKNOWN_COMMAND;

    if (child->reset_by_parent)
        stage_results(call, child);
    if (recording->has_action || recording->incomplete)
        state->has_untimed_work = !timed || child->why_lost || recording->incomplete;
    time_edge(call, secondary);
    add_edge(r, OP_END, secondary, child);
    /* The time of the layer's own copy must not go to the next scope. */
    if (child->staging.chunk && timed)
        recorder_add_work(r);
}

void execute_secondaries(struct recorder *r, uint32_t count, const VkCommandBuffer *secondaries)
{
    /* Each secondary may get a timestamp secondary on either side. */
    VkCommandBuffer on_stack[48];
    struct execute_call call = {.r = r, .buffers = on_stack};
    if (count > ARRAY_LENGTH(on_stack) / 3)
        call.buffers = memory_alloc_or_reserve(count, 3 * sizeof(VkCommandBuffer));
    if (!call.buffers) {
        r->state.failed = true;
        return;
    }

    if (r->is_copying)
        plain_copy_execute(r, count, secondaries);
    recorder_end_segment(r);
    barrier_flush(r);
    /* An unknown command may have begun a render pass, which only the secondaries show. */
    const struct recorder *first = count ? recorder_find(secondaries[0]) : NULL;
    bool is_in_pass = r->state.render_pass.inside || (first && first->state.render_pass.inherited);
    if (!is_in_pass && r->state.suspension == SUSPENSION_OUTSIDE)
        execute_run_deferred_resets(r);
    for (uint32_t i = 0; i < count; i++) {
        const struct recorder *secondary = recorder_find(secondaries[i]);
        if (secondary && secondary->recording)
            execute_one(&call, secondary);
        else
            call.buffers[call.count++] = secondaries[i];
    }
    flush(&call);
    bindings_forget(r);
    if (call.buffers != on_stack)
        memory_free(call.buffers);
}
