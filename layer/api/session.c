#include "layer/api/session.h"

#include <stdlib.h>

static void destroy(struct handle *handle)
{
    struct session *session = (struct session *)handle;
    round_close(session->round);
    choice_finish(&session->choice);
    memory_free(session);
}

/* `source` may be NULL. */
static vktally_status create(struct api_device *api, struct choice *source, uint64_t *id)
{
    if (!id)
        return api_fail_null(api, "a place for the session");
    struct session *session = memory_alloc(1, sizeof(*session));
    if (!session)
        return api_fail_memory(api);
    struct handle handle = {.kind = HANDLE_SESSION, .api = api, .destroy = destroy};
    if (choice_init(&session->choice, handle) && (!source || choice_copy(&session->choice, source)))
        return handle_publish(&session->choice.handle, id);
    destroy(&session->choice.handle);
    return api_fail_memory(api);
}

vktally_status api_session_create(uint64_t device, uint64_t *id)
{
    struct api_device *api = handle_find(device, HANDLE_DEVICE);
    return api ? create(api, NULL, id) : VKTALLY_ERROR_INVALID_HANDLE;
}

vktally_status api_session_copy(uint64_t source_id, uint64_t *id)
{
    struct choice *source = handle_find(source_id, HANDLE_SESSION);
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
    if ((*session)->round)
        return VKTALLY_OK;
    return api_fail(session_api(*session), VKTALLY_ERROR_SESSION_NOT_BEGUN,
                    "call vktally_session_begin() first");
}

vktally_status session_find_running(uint64_t id, struct session **session)
{
    vktally_status status = session_find_begun(id, session);
    if (status != VKTALLY_OK || (*session)->choice.frozen == VKTALLY_ERROR_SESSION_RUNNING)
        return status;
    return api_fail(session_api(*session), VKTALLY_ERROR_SESSION_ENDED,
                    "record before vktally_session_end(), or reset the session and begin again");
}

vktally_status api_session_begin(uint64_t id)
{
    struct session *session = handle_find(id, HANDLE_SESSION);
    if (!session)
        return VKTALLY_ERROR_INVALID_HANDLE;
    vktally_status status = choice_check_open(&session->choice);
    if (status == VKTALLY_OK)
        status = choice_settle(&session->choice);
    if (status != VKTALLY_OK)
        return status;
    session->round = round_create(session->choice.schedule, NULL);
    if (!session->round)
        return api_fail_memory(session_api(session));
    session->choice.frozen = VKTALLY_ERROR_SESSION_RUNNING;
    return VKTALLY_OK;
}

vktally_status api_session_reset(uint64_t id)
{
    struct session *session = handle_find(id, HANDLE_SESSION);
    if (!session)
        return VKTALLY_ERROR_INVALID_HANDLE;
    round_close(session->round);
    session->round = NULL;
    session->choice.frozen = VKTALLY_OK;
    return VKTALLY_OK;
}

/* The first pass that lists the sample, or that does not. The number of passes if there is none. */
static uint32_t find_pass(const struct round *round, const struct sample *sample, bool listed)
{
    uint32_t pass = 0;
    while (pass < round->schedule->pass_count &&
           sample_track_is_listed(&sample->tracks[pass]) != listed)
        pass++;
    return pass;
}

static vktally_status check_passes(const struct session *session, vktally_sample_mismatch *lowest)
{
    const struct round *round = session->round;
    uint32_t none = round->schedule->pass_count;
    size_t count = 0;
    for (size_t i = 0; i < round->samples.count; i++) {
        const struct sample *sample = round->samples.items[i];
        vktally_sample_mismatch found = {sample->id, find_pass(round, sample, true),
                                         find_pass(round, sample, false)};
        if (found.pass_with != none && found.pass_without != none &&
            (count++ == 0 || found.id < lowest->id))
            *lowest = found;
    }
    if (count == 0)
        return VKTALLY_OK;
    return api_fail(session_api(session), VKTALLY_ERROR_PASS_MISMATCH,
                    "sample %u is in pass %u but not in pass %u (%zu such in all); record every "
                    "sample in every pass",
                    lowest->id, lowest->pass_with, lowest->pass_without, count);
}

static vktally_status check_closed(const struct session *session)
{
    const struct round *round = session->round;
    for (size_t i = 0; i < round->samples.count; i++) {
        const struct sample *sample = round->samples.items[i];
        for (uint32_t pass = 0; pass < round->schedule->pass_count; pass++) {
            if (sample->tracks[pass].is_open && !sample_track_is_lost(&sample->tracks[pass])) {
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
    round_lock(session->round);
    status = check_passes(session, mismatch ? mismatch : &(vktally_sample_mismatch){0});
    round_unlock(session->round);
    return status;
}

vktally_status api_session_end(uint64_t id)
{
    struct session *session;
    vktally_status status = session_find_running(id, &session);
    if (status != VKTALLY_OK)
        return status;
    round_lock(session->round);
    status = check_closed(session);
    if (status == VKTALLY_OK)
        status = check_passes(session, &(vktally_sample_mismatch){0});
    if (status == VKTALLY_OK) {
        session->round->ended = true;
        session->choice.frozen = VKTALLY_ERROR_SESSION_ENDED;
    }
    round_unlock(session->round);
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
    struct round *round = session->round;
    struct list_output list = {ids, capacity, 0};
    round_lock(round);
    for (size_t i = 0; i < round->samples.count; i++) {
        if (find_pass(round, round->samples.items[i], true) < round->schedule->pass_count)
            list_output_add(&list, round->samples.items[i]->id);
    }
    round_unlock(round);
    status = list_output_finish(&list, session_api(session), count);
    if (status == VKTALLY_OK && ids)
        qsort(ids, list.count, sizeof(*ids), compare_ids);
    return status;
}
