#include "layer/api/cmd_binding.h"

#include "layer/record/bindings.h"

vktally_status api_find_recorder(const struct api_device *api, VkCommandBuffer cmdbuf,
                                 struct recorder **r)
{
    *r = recorder_find(cmdbuf);
    if (!*r || (*r)->device != api->device) {
        return api_fail(api, VKTALLY_ERROR_UNKNOWN_COMMAND_BUFFER,
                        "use a command buffer allocated from this VkDevice; if it is one, put "
                        "vktally above the layers that wrap handles");
    }
    if (!(*r)->recording)
        return api_fail(api, VKTALLY_ERROR_NOT_RECORDING, "call vkBeginCommandBuffer first");
    return VKTALLY_OK;
}

vktally_status api_find_open_recorder(const struct api_device *api, VkCommandBuffer cmdbuf,
                                      struct recorder **r)
{
    vktally_status status = api_find_recorder(api, cmdbuf, r);
    if (status != VKTALLY_OK || (*r)->state.is_open)
        return status;
    return api_fail(api, VKTALLY_ERROR_NOT_RECORDING,
                    "make this call between vkBeginCommandBuffer and vkEndCommandBuffer");
}

bool cmd_binding_is_superseded_by(const struct cmd_binding *binding, const void *owner)
{
    bool is_unwanted = binding->pending && binding->pending->result_set->closed &&
                       !(binding->frames && cmd_binding_can_end_tag(binding));
    return binding->active_for && (binding->active_for == owner || is_unwanted);
}

/* What the recording collects for the capture, and for the frames of collectors. */
static struct wanted_queries wanted_without_bindings(const struct recorder *r)
{
    const struct recorder_state *state = &r->state;
    if (r->recording->cmd_bindings)
        return r->recording->cmd_bindings->unattached;
    /* A snapshot may come to hold this work, and must not take what is not counted for 0. */
    if (!frames_are_wanted(&r->device->frames) && !state->waived_blockers)
        return (struct wanted_queries){.builtins = state->wanted_builtins};
    return (struct wanted_queries){state->sampling, state->wanted_builtins, state->wants_hardware,
                                   state->wants_shaders};
}

static void set_sampling(struct recorder *r, const struct wanted_queries *wanted)
{
    r->state.sampling = wanted->sampling;
    r->state.wanted_builtins = wanted->builtins;
    r->state.wants_hardware = wanted->hardware;
    r->state.wants_shaders = wanted->shaders;
}

static void update_sampling(struct recorder *r)
{
    struct wanted_queries all = wanted_without_bindings(r);
    for (const struct cmd_binding *each = r->recording->cmd_bindings; each; each = each->next) {
        if (each->active_for && !each->is_idle)
            wanted_queries_merge(&all, &each->wanted);
    }
    recorder_end_segment(r);
    set_sampling(r, &all);
}

/* The settings that limit what the capture measures do not apply to what the API measures. */
static void waive_settings(struct recorder *r)
{
    struct recorder_state *state = &r->state;
    state->waived_blockers |= SCOPE_FLAGS_OF_SETTINGS;
    if (r->skips_work) {
        /* Binds and work may have gone to the driver unseen. */
        bindings_forget(r);
        state->has_untimed_work = true;
        r->skips_work = false;
    }
    if (!frames_are_wanted(&r->device->frames))
        state->timestamps_scopes = state->per_command_scopes = state->uses_draw_share = false;
}

void cmd_binding_measure_unattached(struct recorder *r, const struct wanted_queries *wanted)
{
    struct wanted_queries all = wanted_without_bindings(r);
    /* It may never run in a collector's frame, so the capture keeps its twins. */
    if (all.sampling.shaders || !(wanted->sampling.time || wanted->builtins))
        return;
    wanted_queries_merge(&all, wanted);
    set_sampling(r, &all);
    waive_settings(r);
}

static void waive_reuse_blockers(struct recorder *r)
{
    struct recorder_state *state = &r->state;
    const struct recording *recording = r->recording;
    /* The program runs an attached secondary on one queue at a time, so its queries can be reset
     * between executions. Inside a render pass that takes a plain copy. And if it starts by
     * resuming a render pass, it may run during a suspension, where no reset can be recorded. */
    if (r->secondary && recording->family->copies && !recording->starts_resuming &&
        (r->plain_copy || !state->render_pass.inherited))
        state->blockers &= ~(uint32_t)(SCOPE_SIMULTANEOUS_USE | SCOPE_NESTED);
}

struct cmd_binding *cmd_binding_reserve(struct recorder *r)
{
    struct cmd_binding *binding = arena_alloc(&r->recording->arena, sizeof(*binding));
    if (binding)
        *binding = (struct cmd_binding){.is_one_time = r->recording->one_time};
    return binding;
}

bool cmd_binding_expect(struct cmd_binding *binding, const struct recorder *r,
                        struct result_set *set, uint32_t pass)
{
    struct pending_result *pending = result_set_expect(set, pass, r->secondary);
    if (pending) {
        binding->pending = pending;
        binding->pass = pass;
    }
    return pending != NULL;
}

void cmd_binding_begin(struct cmd_binding *binding, struct recorder *r, const void *owner,
                       const struct wanted_queries *wanted)
{
    struct recording *recording = r->recording;
    for (struct cmd_binding *other = recording->cmd_bindings; other; other = other->next) {
        if (cmd_binding_is_superseded_by(other, owner))
            cmd_binding_detach(other, r);
    }
    binding->unattached = wanted_without_bindings(r);
    binding->active_for = owner;
    binding->first_child = recording->child_count;
    binding->is_idle = !wanted;
    binding->next = recording->cmd_bindings;
    recording->cmd_bindings = binding;
    if (!wanted)
        return;
    binding->wanted = *wanted;
    recording->has_samples = true;
    update_sampling(r);
    waive_settings(r);
    waive_reuse_blockers(r);
}

/*
 * Refused tags. A program that ignores statuses ends a refused tag like any other, and one that
 * checks them may skip that end. Only the number of ends tells which it is. So from the first
 * refusal on, every begin and end has an edge, paired as the first kind of program means it. This
 * pairs them again for the second kind.
 */
static void pair_without_refused(struct cmd_binding *binding, struct recording *recording)
{
    struct sample_range *open = binding->first_refused->outer;
    for (size_t i = binding->first_refused_op; i < recording->ops.count; i++) {
        struct op *op = &recording->ops.items[i];
        bool is_edge = (op->type == OP_BEGIN || op->type == OP_END) && op->kind == SCOPE_SAMPLE;
        struct sample_range *range = is_edge ? op->edge.owner : NULL;
        if (!range || range->binding != binding)
            continue;
        if (op->type == OP_END) {
            op->edge.owner = open;
            open = open->outer;
        } else if (range->kind != RANGE_REFUSED_TAG) {
            range->outer = open;
            open = range;
        }
    }
    binding->innermost = open;
}

void cmd_binding_invalidate_tags(const struct cmd_binding *binding)
{
    for (struct sample_range *range = binding->last; range; range = range->previous)
        range->flags |= range->kind == RANGE_TAG ? SCOPE_CONTINUES : 0;
}

/* Ends the ranges that are still open. A sample may continue elsewhere, but a tag may not. */
static void deactivate(struct cmd_binding *binding, struct recorder *r)
{
    if (binding->first_refused && cmd_binding_has_open_tags(binding))
        cmd_binding_invalidate_tags(binding);
    else if (binding->first_refused && !binding->ends_refused)
        pair_without_refused(binding, r->recording);
    if (binding->frames && !binding->frames->closed && cmd_binding_has_open_tags(binding)) {
        handle_log(r->device->api, VKTALLY_ERROR_STILL_OPEN,
                   "call vktally_tag_end() on the command buffer that began the tag, before that "
                   "command buffer ends or is given to vktally_pass_begin()");
    }
    while (binding->innermost) {
        if (binding->innermost->kind != RANGE_FRAME)
            binding->innermost->flags |= SCOPE_CONTINUES;
        sample_range_end(binding, r);
    }
    if (binding->pending)
        binding->pending->has_open_tag = false;
    binding->active_for = NULL;
    binding->end_child = r->recording->child_count;
}

void cmd_binding_detach(struct cmd_binding *binding, struct recorder *r)
{
    deactivate(binding, r);
    if (!binding->is_idle)
        update_sampling(r);
}

void cmd_binding_release_names(struct cmd_binding *binding)
{
    if (!binding->frames || binding->has_released_names)
        return;
    for (const struct sample_range *range = binding->last; range; range = range->previous) {
        binding->has_released_names |= tag_table_is_name(binding->frames->tags, range->id);
        tag_table_release_key(binding->frames->tags, range->id);
    }
}

void cmd_binding_set_next_submit(struct cmd_binding *binding, struct pending_result *pending)
{
    struct pending_result *unused = atomic_exchange(&binding->next_submit, pending);
    if (unused) {
        pending_result_abandon(unused);
        result_set_release(unused->result_set);
    }
}

void api_recording_end(struct recorder *r)
{
    for (struct cmd_binding *each = r->recording->cmd_bindings; each; each = each->next) {
        if (each->active_for)
            deactivate(each, r);
    }
}

/* Covers the bindings' own pending results, and those of renamed executions of secondaries. */
static void for_each_pending_result(const struct recording *recording,
                                    void (*callback)(struct pending_result *pending))
{
    for (const struct cmd_binding *each = recording->cmd_bindings; each; each = each->next) {
        if (each->pending)
            callback(each->pending);
    }
    for (uint32_t i = 0; i < recording->child_count; i++) {
        for (const struct sample_renaming *each = recording->children[i].renamings; each;
             each = each->next)
            callback(each->pending);
    }
}

static void count_primary(const struct recording *secondary, int change)
{
    for (const struct cmd_binding *each = secondary->cmd_bindings; each; each = each->next) {
        if (each->pending)
            pending_result_count_primary(each->pending, change);
    }
    for (uint32_t i = 0; i < secondary->child_count; i++)
        count_primary(secondary->children[i].recording, change);
}

void api_secondary_execute(struct recorder *r, const struct recording *secondary)
{
    r->recording->has_samples = true;
    count_primary(secondary, 1);
}

void api_recording_abandon(struct recorder *r)
{
    struct recording *recording = r->recording;
    for (uint32_t i = 0; !r->secondary && i < recording->child_count; i++)
        count_primary(recording->children[i].recording, -1);
    for_each_pending_result(recording, pending_result_abandon);
    for (struct cmd_binding *each = recording->cmd_bindings; each; each = each->next)
        cmd_binding_set_next_submit(each, NULL);
}

static void release_result_set(struct pending_result *pending)
{
    result_set_release(pending->result_set);
}

void api_recording_clear(struct recording *recording)
{
    for (struct cmd_binding *each = recording->cmd_bindings; each; each = each->next) {
        cmd_binding_set_next_submit(each, NULL);
        cmd_binding_release_names(each);
        if (each->frames)
            frame_queue_release(each->frames);
    }
    for_each_pending_result(recording, release_result_set);
}
