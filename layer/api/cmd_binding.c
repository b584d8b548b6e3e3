#include "layer/api/cmd_binding.h"

#include "common/counters/shader_counters.h"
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

/*
 * Whether attaching the command buffer to `set` ends this binding. It does if the binding's result
 * set is closed, or belongs to the same collector.
 */
static bool is_superseded_by(const struct cmd_binding *binding, const struct result_set *set)
{
    const struct result_set *own = binding->active_set;
    return own && (own->closed || (own->tags && own->tags == set->tags));
}

static bool counts_shaders(const struct sum_layout *layout)
{
    return layout->hardware_count > 0 &&
           layout->hardware[0].counter >= shader_counter_set()->counters[0] &&
           layout->hardware[0].counter <= shader_counter_set()->counters[SHADER_COUNTER_COUNT - 1];
}

/*
 * Makes the recorder collect the union of what the capture and all active bindings want. They have
 * to share queries, because Vulkan allows only one active query of each type.
 */
static void update_sampling(struct recorder *r)
{
    struct recorder_state *state = &r->state;
    const struct device *device = r->device;
    const struct cmd_binding *binding = r->recording->cmd_bindings;
    recorder_end_segment(r);
    state->sampling = binding->capture_sampling;
    state->wanted_builtins = device->frames.enabled ? device->wanted_builtins : 0;
    state->wants_hardware = device->frames.enabled && device->wants_hardware;
    state->wants_shaders = device->frames.enabled && device->wants_shaders;
    for (; binding; binding = binding->next) {
        if (!binding->active_set)
            continue;
        const struct sum_layout *layout = &binding->active_set->schedule->layouts[binding->pass];
        state->wanted_builtins |= layout->builtins;
        /* Twins run alone, and the program's wish comes before the capture's. */
        if (binding->wanted.shaders != state->sampling.shaders)
            state->sampling = (struct sampling){.shaders = binding->wanted.shaders};
        state->wants_shaders |= counts_shaders(layout);
        state->wants_hardware |= layout->hardware_count > 0 && !counts_shaders(layout);
        state->sampling.time |= binding->wanted.time;
        state->sampling.builtins |= binding->wanted.builtins;
        if (binding->wanted.hardware)
            state->sampling.hardware = binding->wanted.hardware;
    }
}

/* The settings that limit what the capture measures do not apply to an attached command buffer. */
static void waive_blockers(struct recorder *r)
{
    struct recorder_state *state = &r->state;
    const struct recording *recording = r->recording;
    state->waived_blockers |= SCOPE_FLAGS_OF_SETTINGS;
    if (r->skips_work) {
        /* Binds and work may have gone to the driver unseen. */
        bindings_forget(r);
        state->has_untimed_work = true;
        r->skips_work = false;
    }
    if (!r->device->frames.enabled)
        state->timestamps_scopes = state->per_command_scopes = state->uses_draw_share = false;
    /* The program runs an attached secondary at most once per render pass, so its queries can be
     * reset between executions. Exception: if the secondary starts by resuming a render pass, it
     * may run during a suspension, where no reset can be recorded. */
    if (r->secondary && recording->family->copies && !recording->starts_resuming)
        state->blockers &= ~(uint32_t)(SCOPE_SIMULTANEOUS_USE | SCOPE_NESTED);
}

/*
 * Finds the queries that `pass` needs on this queue family. Fails if another active binding
 * collects different hardware counters, since a command buffer can collect only one set.
 */
static vktally_status get_pass_sampling(const struct api_device *api,
                                        const struct recording *recording,
                                        const struct result_set *set, uint32_t pass,
                                        struct sampling *wanted)
{
    struct family *family = recording->family;
    const struct pass_queries *queries = plan_queries(set->schedule->plan, pass, family->index);
    *wanted = (struct sampling){
        queries->time, queries->builtins,
        slot_store_hardware(&family->slots, queries, set->schedule->pass_count), queries->shaders};
    if (queries->hardware_count && !wanted->hardware)
        return api_fail_memory(api);
    for (const struct cmd_binding *other = recording->cmd_bindings; other; other = other->next) {
        if (!other->active_set || is_superseded_by(other, set))
            continue;
        if (wanted->shaders != other->wanted.shaders) {
            return api_fail(api, VKTALLY_ERROR_COUNTER_CONFLICT,
                            "record the pass that counts shaders in its own command buffer");
        }
        if (wanted->hardware && other->wanted.hardware &&
            other->wanted.hardware != wanted->hardware) {
            return api_fail(api, VKTALLY_ERROR_COUNTER_CONFLICT,
                            "record each set of hardware counters in its own command buffer");
        }
    }
    return VKTALLY_OK;
}

vktally_status cmd_binding_create(const struct api_device *api, struct recorder *r,
                                  struct result_set *set, uint32_t pass,
                                  struct cmd_binding **created)
{
    struct recording *recording = r->recording;
    struct sampling wanted;
    vktally_status status = get_pass_sampling(api, recording, set, pass, &wanted);
    if (status != VKTALLY_OK)
        return status;
    struct cmd_binding *binding = arena_alloc(&recording->arena, sizeof(*binding));
    result_set_lock(set);
    struct pending_result *pending = binding ? pending_result_create(set, pass) : NULL;
    if (pending)
        pending->is_secondary = r->secondary;
    result_set_unlock(set);
    if (!pending)
        return api_fail_memory(api);

    struct cmd_binding *older = recording->cmd_bindings;
    for (struct cmd_binding *other = older; other; other = other->next) {
        if (is_superseded_by(other, set))
            cmd_binding_detach(other, r);
    }
    struct sampling capture_sampling =
        r->device->frames.enabled ? r->state.sampling : (struct sampling){0};
    *binding = (struct cmd_binding){
        .next = older,
        .pending = pending,
        .active_set = set,
        .pass = pass,
        .first_child = recording->child_count,
        .capture_sampling = older ? older->capture_sampling : capture_sampling,
        .wanted = wanted,
    };
    *created = recording->cmd_bindings = binding;
    recording->has_samples = true;
    update_sampling(r);
    waive_blockers(r);
    return VKTALLY_OK;
}

/* Ends the ranges that are still open. A sample may continue elsewhere, but a tag may not. */
static void deactivate(struct cmd_binding *binding, struct recorder *r)
{
    const struct result_set *set = binding->active_set;
    if (set->tags && !set->closed && cmd_binding_has_open_tags(binding)) {
        handle_log(r->device->api, VKTALLY_ERROR_STILL_OPEN,
                   "call vktally_tag_end() on the command buffer that began the tag, before that "
                   "command buffer or the pass ends");
    }
    while (binding->innermost) {
        if (!sample_range_is_frame(binding->innermost))
            binding->innermost->flags |= SCOPE_CONTINUES;
        sample_range_end(binding, r);
    }
    binding->active_set = NULL;
    binding->end_child = r->recording->child_count;
}

void cmd_binding_detach(struct cmd_binding *binding, struct recorder *r)
{
    deactivate(binding, r);
    update_sampling(r);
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
        if (each->active_set)
            deactivate(each, r);
    }
}

/* Covers the bindings' own pending results, and those of renamed executions of secondaries. */
static void for_each_pending_result(const struct recording *recording,
                                    void (*callback)(struct pending_result *pending))
{
    for (const struct cmd_binding *each = recording->cmd_bindings; each; each = each->next)
        callback(each->pending);
    for (uint32_t i = 0; i < recording->child_count; i++) {
        for (const struct sample_renaming *each = recording->children[i].renamings; each;
             each = each->next)
            callback(each->pending);
    }
}

void api_recording_abandon(struct recording *recording)
{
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
    for (struct cmd_binding *each = recording->cmd_bindings; each; each = each->next)
        cmd_binding_set_next_submit(each, NULL);
    for_each_pending_result(recording, release_result_set);
}
