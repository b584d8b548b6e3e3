#include "layer/api/wanted_queries.h"

#include "common/counters/shader_counters.h"
#include "layer/api/cmd_binding.h"

void wanted_queries_add_shared(struct wanted_queries *wanted, const struct schedule *schedule,
                               uint32_t pass, const struct family *family)
{
    for (uint32_t each = 0; each < schedule->pass_count; each++) {
        if (pass != each && pass != EVERY_PASS)
            continue;
        const struct pass_queries *queries = plan_queries(schedule->plan, each, family->index);
        wanted->sampling.time |= queries->time;
        wanted->sampling.builtins |= queries->builtins;
        wanted->builtins |= schedule->layouts[each].builtins;
    }
}

static bool counts_shaders(const struct sum_layout *layout)
{
    return layout->hardware_count > 0 &&
           layout->hardware[0].counter >= shader_counter_set()->counters[0] &&
           layout->hardware[0].counter <= shader_counter_set()->counters[SHADER_COUNTER_COUNT - 1];
}

static vktally_status check_conflicts(const struct sampling *wanted, const struct api_device *api,
                                      const struct recording *recording, const void *owner)
{
    for (const struct cmd_binding *each = recording->cmd_bindings; each; each = each->next) {
        const struct sampling *other = &each->wanted.sampling;
        if (!each->active_for || each->is_idle || cmd_binding_is_superseded_by(each, owner))
            continue;
        if (wanted->shaders != other->shaders) {
            return api_fail(api, VKTALLY_ERROR_COUNTER_CONFLICT,
                            "record the pass that counts shaders in its own command buffer");
        }
        if (wanted->hardware && other->hardware && other->hardware != wanted->hardware) {
            return api_fail(api, VKTALLY_ERROR_COUNTER_CONFLICT,
                            "record each set of hardware counters in its own command buffer");
        }
    }
    return VKTALLY_OK;
}

vktally_status wanted_queries_choose(struct wanted_queries *wanted, const struct api_device *api,
                                     const struct schedule *schedule, uint32_t pass,
                                     const struct recording *recording, const void *owner)
{
    struct family *family = recording->family;
    uint32_t own_pass = pass == EVERY_PASS ? 0 : pass;
    const struct pass_queries *queries = plan_queries(schedule->plan, own_pass, family->index);
    *wanted = (struct wanted_queries){
        .sampling.hardware = slot_store_hardware(&family->slots, queries, schedule->pass_count),
        .sampling.shaders = queries->shaders,
    };
    if (queries->hardware_count && !wanted->sampling.hardware)
        return api_fail_memory(api);
    if (own_pass < schedule->pass_count && schedule->layouts[own_pass].hardware_count) {
        wanted->shaders = counts_shaders(&schedule->layouts[own_pass]);
        wanted->hardware = !wanted->shaders;
    }
    wanted_queries_add_shared(wanted, schedule, queries->shaders ? own_pass : pass, family);
    return check_conflicts(&wanted->sampling, api, recording, owner);
}

void wanted_queries_merge(struct wanted_queries *all, const struct wanted_queries *more)
{
    if (more->sampling.shaders != all->sampling.shaders)
        all->sampling = (struct sampling){.shaders = more->sampling.shaders};
    all->sampling.time |= more->sampling.time;
    all->sampling.builtins |= more->sampling.builtins;
    if (more->sampling.hardware)
        all->sampling.hardware = more->sampling.hardware;
    all->builtins |= more->builtins;
    all->hardware |= more->hardware;
    all->shaders |= more->shaders;
}
