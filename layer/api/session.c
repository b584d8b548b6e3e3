#include "layer/api/session.h"

#include <stdlib.h>

static void destroy(struct handle *handle)
{
    struct session *session = (struct session *)handle;
    result_set_close(session->result_set);
    counter_config_finish(&session->config);
    memory_free(session);
}

/* Copies the counters of `source` unless that is NULL. */
static vktally_status create(struct api_device *api, struct counter_config *source, uint64_t *id)
{
    if (!id)
        return api_fail_null(api, "the pointer to the new session");
    struct session *session = memory_alloc(1, sizeof(*session));
    if (!session)
        return api_fail_memory(api);
    struct handle handle = {.kind = HANDLE_SESSION, .api = api, .destroy = destroy};
    if (counter_config_init(&session->config, handle) &&
        (!source || counter_config_copy(&session->config, source)))
        return handle_publish(&session->config.handle, id);
    destroy(&session->config.handle);
    return api_fail_memory(api);
}

vktally_status api_session_create(uint64_t device, uint64_t *id)
{
    struct api_device *api = handle_find(device, HANDLE_DEVICE);
    return api ? create(api, NULL, id) : VKTALLY_ERROR_INVALID_HANDLE;
}

vktally_status api_session_copy(uint64_t source_id, uint64_t *id)
{
    struct counter_config *source = handle_find(source_id, HANDLE_SESSION);
    return source ? create(source->handle.api, source, id) : VKTALLY_ERROR_INVALID_HANDLE;
}

vktally_status api_session_destroy(uint64_t id)
{
    return handle_destroy_by_id(id, HANDLE_SESSION);
}

vktally_status session_find_begun(uint64_t id, struct session **session)
{
    *session = handle_find(id, HANDLE_SESSION);
    if (!*session)
        return VKTALLY_ERROR_INVALID_HANDLE;
    if ((*session)->result_set)
        return VKTALLY_OK;
    return api_fail(session_api(*session), VKTALLY_ERROR_SESSION_NOT_BEGUN,
                    "call vktally_session_begin() first");
}

vktally_status session_find_running(uint64_t id, struct session **session)
{
    vktally_status status = session_find_begun(id, session);
    if (status != VKTALLY_OK || (*session)->config.frozen_status == VKTALLY_ERROR_SESSION_RUNNING)
        return status;
    return api_fail(session_api(*session), VKTALLY_ERROR_SESSION_ENDED,
                    "record before vktally_session_end(), or reset the session and begin again");
}

vktally_status api_session_begin(uint64_t id)
{
    struct session *session = handle_find(id, HANDLE_SESSION);
    if (!session)
        return VKTALLY_ERROR_INVALID_HANDLE;
    vktally_status status = counter_config_check_mutable(&session->config);
    if (status == VKTALLY_OK)
        status = counter_config_require_schedule(&session->config);
    if (status != VKTALLY_OK)
        return status;
    session->result_set = result_set_create(session->config.schedule, NULL);
    if (!session->result_set)
        return api_fail_memory(session_api(session));
    session->config.frozen_status = VKTALLY_ERROR_SESSION_RUNNING;
    return VKTALLY_OK;
}

vktally_status api_session_reset(uint64_t id)
{
    struct session *session = handle_find(id, HANDLE_SESSION);
    if (!session)
        return VKTALLY_ERROR_INVALID_HANDLE;
    result_set_close(session->result_set);
    session->result_set = NULL;
    session->config.frozen_status = VKTALLY_OK;
    return VKTALLY_OK;
}

/* Returns the first pass for which sample_pass_is_listed() equals `listed`, else the pass count. */
static uint32_t find_pass(const struct result_set *set, const struct sample *sample, bool listed)
{
    uint32_t pass = 0;
    while (pass < set->schedule->pass_count &&
           sample_pass_is_listed(&sample->passes[pass]) != listed)
        pass++;
    return pass;
}

static vktally_status check_passes(const struct session *session, vktally_sample_mismatch *lowest)
{
    const struct result_set *set = session->result_set;
    uint32_t none = set->schedule->pass_count;
    size_t count = 0;
    for (size_t i = 0; i < set->samples.count; i++) {
        const struct sample *sample = set->samples.items[i];
        vktally_sample_mismatch found = {sample->id, find_pass(set, sample, true),
                                         find_pass(set, sample, false)};
        if (found.pass_with != none && found.pass_without != none &&
            (count++ == 0 || found.id < lowest->id))
            *lowest = found;
    }
    if (count == 0)
        return VKTALLY_OK;
    return api_fail(session_api(session), VKTALLY_ERROR_PASS_MISMATCH,
                    "sample %u is in pass %u but not in pass %u (%zu samples differ); record every "
                    "sample in every pass",
                    lowest->id, lowest->pass_with, lowest->pass_without, count);
}

static vktally_status check_closed(const struct session *session)
{
    const struct result_set *set = session->result_set;
    for (size_t i = 0; i < set->samples.count; i++) {
        const struct sample *sample = set->samples.items[i];
        for (uint32_t pass = 0; pass < set->schedule->pass_count; pass++) {
            if (sample->passes[pass].is_open && !sample_pass_is_lost(&sample->passes[pass])) {
                return api_fail(session_api(session), VKTALLY_ERROR_STILL_OPEN,
                                "end sample %u of pass %u first, or reset the session", sample->id,
                                pass);
            }
        }
    }
    return VKTALLY_OK;
}

vktally_status api_session_check(uint64_t id, vktally_sample_mismatch *mismatch)
{
    struct session *session;
    vktally_status status = session_find_begun(id, &session);
    if (status != VKTALLY_OK)
        return status;
    result_set_lock(session->result_set);
    status = check_passes(session, mismatch ? mismatch : &(vktally_sample_mismatch){0});
    result_set_unlock(session->result_set);
    return status;
}

vktally_status api_session_end(uint64_t id)
{
    struct session *session;
    vktally_status status = session_find_running(id, &session);
    if (status != VKTALLY_OK)
        return status;
    result_set_lock(session->result_set);
    status = check_closed(session);
    if (status == VKTALLY_OK)
        status = check_passes(session, &(vktally_sample_mismatch){0});
    if (status == VKTALLY_OK) {
        result_set_end(session->result_set);
        session->config.frozen_status = VKTALLY_ERROR_SESSION_ENDED;
    }
    result_set_unlock(session->result_set);
    return status;
}

static int compare_ids(const void *left, const void *right)
{
    const uint32_t *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

vktally_status api_session_samples(uint64_t id, uint32_t *ids, uint32_t capacity, uint32_t *count)
{
    struct session *session;
    vktally_status status = session_find_begun(id, &session);
    if (status != VKTALLY_OK)
        return status;
    struct result_set *set = session->result_set;
    struct list_output list = {ids, capacity, 0};
    result_set_lock(set);
    for (size_t i = 0; i < set->samples.count; i++) {
        if (find_pass(set, set->samples.items[i], true) < set->schedule->pass_count)
            list_output_add(&list, set->samples.items[i]->id);
    }
    result_set_unlock(set);
    status = list_output_finish(&list, session_api(session), count);
    if (status == VKTALLY_OK && ids)
        qsort(ids, list.count, sizeof(*ids), compare_ids);
    return status;
}
