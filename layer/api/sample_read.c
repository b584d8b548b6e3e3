/* Waits for a session's results, and reads them. */
#include <float.h>

#include "layer/api/session.h"
#include "layer/api/totals.h"
#include "layer/api/wait.h"

/* Returns VKTALLY_OK, VKTALLY_NOT_READY or a logged error. Runs under the result set's lock. */
typedef vktally_status readiness_function(const struct session *session, uint32_t pass_or_id);

static vktally_status check_no_results_lost(const struct session *session)
{
    if (!session->result_set->incomplete)
        return VKTALLY_OK;
    return api_fail(session_api(session), VKTALLY_ERROR_OUT_OF_MEMORY,
                    "results were lost; reset the session and run it again");
}

static vktally_status session_readiness(const struct session *session, uint32_t unused)
{
    (void)unused;
    return session->result_set->ended && result_set_is_finished(session->result_set)
               ? VKTALLY_OK
               : VKTALLY_NOT_READY;
}

static vktally_status pass_readiness(const struct session *session, uint32_t pass)
{
    const struct result_set *set = session->result_set;
    return (set->passes[pass] || set->ended) && result_set_pass_is_finished(set, pass)
               ? VKTALLY_OK
               : VKTALLY_NOT_READY;
}

/* Whether the pass lists the sample, or could list it after a first submit. */
static bool is_expected(const struct sample_pass *sample_pass)
{
    return sample_pass_is_listed(sample_pass) ||
           (sample_pass->parts.count && sample_pass->parts.items[0].pending->submits == 0);
}

static vktally_status find_sample(const struct session *session, uint32_t id,
                                  const struct sample **sample)
{
    const struct api_device *api = session_api(session);
    struct result_set *set = session->result_set;
    uint32_t passes = 0;
    *sample = sample_find(set, id);
    for (uint32_t pass = 0; *sample && pass < set->schedule->pass_count; pass++) {
        if (sample_pass_is_lost(&(*sample)->passes[pass])) {
            return api_fail(api, VKTALLY_ERROR_NOT_SUBMITTED,
                            "a command buffer with sample %u of pass %u was reset without being "
                            "submitted; submit it before resetting it",
                            id, pass);
        }
        const struct sample_pass *sample_pass = &(*sample)->passes[pass];
        if (sample_pass->parts.count &&
            pending_result_is_culled(sample_pass->parts.items[0].pending)) {
            return api_fail(api, VKTALLY_ERROR_NOT_SUBMITTED,
                            "sample %u of pass %u is in a secondary that no primary executes; call "
                            "vkCmdExecuteCommands first, or skip the sample",
                            id, pass);
        }
        passes += is_expected(sample_pass);
    }
    if (passes == 0) {
        return api_fail(api, VKTALLY_ERROR_UNKNOWN_SAMPLE,
                        "use an id that vktally_session_samples() lists, not %u", id);
    }
    if (passes < set->schedule->pass_count && set->ended) {
        return api_fail(api, VKTALLY_ERROR_PASS_MISMATCH,
                        "sample %u is not in every pass; rename the same executions in each", id);
    }
    return VKTALLY_OK;
}

struct sample_progress {
    size_t min_submits, max_submits; /* over all its parts in all passes */
    bool in_flight;
};

static struct sample_progress progress_of(const struct result_set *set, const struct sample *sample)
{
    struct sample_progress progress = {.min_submits = SIZE_MAX};
    for (uint32_t pass = 0; pass < set->schedule->pass_count; pass++) {
        const struct sample_pass *sample_pass = &sample->passes[pass];
        if (sample_pass->parts.count == 0 || sample_pass->is_open)
            progress.min_submits = 0;
        for (size_t i = 0; i < sample_pass->parts.count; i++) {
            const struct pending_result *pending = sample_pass->parts.items[i].pending;
            if (pending->executions.count < progress.min_submits)
                progress.min_submits = pending->executions.count;
            if (pending->executions.count > progress.max_submits)
                progress.max_submits = pending->executions.count;
            progress.in_flight |= pending->in_flight > 0;
        }
    }
    return progress;
}

static vktally_status sample_readiness(const struct session *session, uint32_t id)
{
    const struct sample *sample;
    vktally_status status = find_sample(session, id, &sample);
    if (status != VKTALLY_OK)
        return status;
    struct sample_progress progress = progress_of(session->result_set, sample);
    return progress.min_submits > 0 && !progress.in_flight ? VKTALLY_OK : VKTALLY_NOT_READY;
}

struct awaited_results {
    const struct session *session;
    readiness_function *get_readiness;
    uint32_t pass_or_id;
};

static vktally_status check_readiness(void *context)
{
    const struct awaited_results *awaited = context;
    result_set_lock(awaited->session->result_set);
    vktally_status status = check_no_results_lost(awaited->session);
    if (status == VKTALLY_OK)
        status = awaited->get_readiness(awaited->session, awaited->pass_or_id);
    result_set_unlock(awaited->session->result_set);
    return status;
}

static vktally_status wait_for(const struct session *session, readiness_function *get_readiness,
                               uint32_t pass_or_id, uint64_t timeout_ns)
{
    return api_wait(session_api(session), timeout_ns, check_readiness,
                    &(struct awaited_results){session, get_readiness, pass_or_id});
}

vktally_status api_session_wait(uint64_t id, uint64_t timeout_ns)
{
    struct session *session;
    vktally_status status = session_find_begun(id, &session);
    if (status != VKTALLY_OK)
        return status;
    if (timeout_ns && session->config.frozen_status == VKTALLY_ERROR_SESSION_RUNNING) {
        return api_fail(session_api(session), VKTALLY_ERROR_SESSION_RUNNING,
                        "call vktally_session_end() before waiting for the whole session");
    }
    return wait_for(session, session_readiness, 0, timeout_ns);
}

vktally_status api_session_pass_wait(uint64_t id, uint32_t pass, uint64_t timeout_ns)
{
    struct session *session;
    vktally_status status = session_find_begun(id, &session);
    if (status == VKTALLY_OK)
        status = counter_config_check_pass(&session->config, pass);
    return status == VKTALLY_OK ? wait_for(session, pass_readiness, pass, timeout_ns) : status;
}

vktally_status api_sample_wait(uint64_t id, uint32_t sample, uint64_t timeout_ns)
{
    struct session *session;
    vktally_status status = session_find_begun(id, &session);
    return status == VKTALLY_OK ? wait_for(session, sample_readiness, sample, timeout_ns) : status;
}

vktally_status api_sample_executions(uint64_t id, uint32_t sample_id, uint32_t *count)
{
    struct session *session;
    const struct sample *sample;
    vktally_status status = session_find_begun(id, &session);
    if (status != VKTALLY_OK)
        return status;
    if (!count)
        return api_fail_null(session_api(session), "`count`");
    result_set_lock(session->result_set);
    status = find_sample(session, sample_id, &sample);
    if (status == VKTALLY_OK)
        *count = (uint32_t)progress_of(session->result_set, sample).min_submits;
    result_set_unlock(session->result_set);
    return status;
}

vktally_status api_sample_size(uint64_t id, size_t *size)
{
    const struct session *session = handle_find(id, HANDLE_SESSION);
    if (!session)
        return VKTALLY_ERROR_INVALID_HANDLE;
    if (!size)
        return api_fail_null(session_api(session), "`size`");
    *size = selection_count(session->config.selection) * sizeof(vktally_value);
    return VKTALLY_OK;
}

/* Adds the results of one execution of a sample to `totals`. The caller holds the set's lock. */
static vktally_status add_parts(const struct session *session, uint32_t id, uint32_t execution,
                                struct totals *totals)
{
    const struct sample *sample;
    vktally_status status = check_no_results_lost(session);
    if (status == VKTALLY_OK)
        status = find_sample(session, id, &sample);
    if (status != VKTALLY_OK)
        return status;
    struct sample_progress progress = progress_of(session->result_set, sample);
    if (execution > 0 && execution >= progress.max_submits) {
        return api_fail(session_api(session), VKTALLY_ERROR_UNKNOWN_EXECUTION,
                        "sample %u has been submitted %zu times; executions are numbered from 0",
                        id, progress.max_submits);
    }
    if (execution >= progress.min_submits)
        return VKTALLY_NOT_READY;
    for (uint32_t pass = 0; pass < session->result_set->schedule->pass_count; pass++) {
        const struct sample_pass *sample_pass = &sample->passes[pass];
        for (size_t i = 0; i < sample_pass->parts.count; i++) {
            const struct binding_execution *run =
                sample_pass->parts.items[i].pending->executions.items[execution];
            if (!run->is_finished)
                return VKTALLY_NOT_READY;
            totals_add(totals, pass, sample_result_at(run, sample_pass->parts.items[i].index));
        }
    }
    return VKTALLY_OK;
}

/* The caller destroys `*totals`, even if this fails. */
static vktally_status create_totals(const struct session *session, uint32_t id, uint32_t execution,
                                    struct totals **totals)
{
    *totals = totals_create(session_api(session), session->result_set, false);
    if (!*totals)
        return api_fail_memory(session_api(session));
    result_set_lock(session->result_set);
    vktally_status status = add_parts(session, id, execution, *totals);
    result_set_unlock(session->result_set);
    return status;
}

vktally_status api_sample_read(uint64_t id, uint32_t sample, uint32_t execution,
                               vktally_value *values, size_t size)
{
    struct session *session;
    vktally_status status = session_find_begun(id, &session);
    if (status != VKTALLY_OK)
        return status;
    const struct plan *plan = session->result_set->schedule->plan;
    if (!values)
        return api_fail_null(session_api(session), "`values`");
    if (size / sizeof(*values) < plan->entry_count) {
        return api_fail(session_api(session), VKTALLY_ERROR_BUFFER_TOO_SMALL,
                        "provide the %zu bytes that vktally_sample_size() asks for, not %zu",
                        plan->entry_count * sizeof(*values), size);
    }
    struct totals *totals;
    status = create_totals(session, sample, execution, &totals);
    for (uint32_t i = 0; status == VKTALLY_OK && i < plan->entry_count; i++)
        values[i] = totals_value(totals, session->result_set->schedule->entries[i]);
    totals_destroy(totals);
    return status;
}

/* The arguments and the result of a call that reads a single value. */
struct value_request {
    uint64_t session;
    uint32_t sample, execution, counter;
    const void *output;
    const struct api_device *api;
    vktally_value value;
};

static vktally_status read_value(struct value_request *request)
{
    struct session *session;
    vktally_status status = session_find_begun(request->session, &session);
    if (status != VKTALLY_OK)
        return status;
    request->api = session_api(session);
    if (!request->output)
        return api_fail_null(request->api, "`value`");
    struct totals *totals;
    status = create_totals(session, request->sample, request->execution, &totals);
    if (status == VKTALLY_OK)
        status = totals_read(totals, request->counter, &request->value);
    totals_destroy(totals);
    return status;
}

static vktally_status fail_does_not_fit(const struct value_request *request)
{
    return api_fail(request->api, VKTALLY_ERROR_DOES_NOT_FIT,
                    "read '%s' with vktally_sample_double() or vktally_sample_read()",
                    api_device_counter(request->api, request->counter)->definition.name);
}

static vktally_status read_unsigned(struct value_request *request, uint64_t limit, uint64_t *output)
{
    vktally_status status = read_value(request);
    if (status != VKTALLY_OK)
        return status;
    const vktally_value *value = &request->value;
    if (value->number < 0 || (value->type == VKTALLY_TYPE_DOUBLE && value->number >= 0x1p64))
        return fail_does_not_fit(request);
    uint64_t rounded = value->exact.u64;
    if (value->type == VKTALLY_TYPE_DOUBLE) {
        rounded = (uint64_t)value->number;
        rounded += value->number - (double)rounded >= 0.5;
    }
    if (rounded > limit)
        return fail_does_not_fit(request);
    *output = rounded;
    return VKTALLY_OK;
}

#define REQUEST(variable)                                                            \
    {                                                                                \
        .session = id, .sample = sample, .execution = execution, .counter = counter, \
        .output = variable                                                           \
    }

vktally_status api_sample_uint32(uint64_t id, uint32_t sample, uint32_t execution, uint32_t counter,
                                 uint32_t *value)
{
    uint64_t output;
    vktally_status status =
        read_unsigned(&(struct value_request)REQUEST(value), UINT32_MAX, &output);
    if (status == VKTALLY_OK)
        *value = (uint32_t)output;
    return status;
}

vktally_status api_sample_uint64(uint64_t id, uint32_t sample, uint32_t execution, uint32_t counter,
                                 uint64_t *value)
{
    return read_unsigned(&(struct value_request)REQUEST(value), UINT64_MAX, value);
}

vktally_status api_sample_float(uint64_t id, uint32_t sample, uint32_t execution, uint32_t counter,
                                float *value)
{
    struct value_request request = REQUEST(value);
    vktally_status status = read_value(&request);
    if (status != VKTALLY_OK)
        return status;
    if (request.value.number > FLT_MAX || request.value.number < -FLT_MAX)
        return fail_does_not_fit(&request);
    *value = (float)request.value.number;
    return VKTALLY_OK;
}

vktally_status api_sample_double(uint64_t id, uint32_t sample, uint32_t execution, uint32_t counter,
                                 double *value)
{
    struct value_request request = REQUEST(value);
    vktally_status status = read_value(&request);
    if (status == VKTALLY_OK)
        *value = request.value.number;
    return status;
}
