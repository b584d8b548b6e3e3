/*
 * Gives new sample ids to one execution of a command buffer. The recording itself does not change:
 * the execution is redirected to a new pending result, whose samples have the new ids.
 */
#include "layer/api/cmd_binding.h"
#include "layer/api/session.h"

/*
 * Finds the recording's binding to this session. Failing that, it finds a binding with the same
 * schedule, which a session shares with its unchanged copies.
 */
static vktally_status find_source(const struct session *session, const struct recording *recording,
                                  struct cmd_binding **source)
{
    *source = NULL;
    for (struct cmd_binding *each = recording->cmd_bindings; each; each = each->next) {
        if (each->frames)
            continue;
        const struct result_set *set = each->pending->result_set;
        if (set == session->result_set ||
            (!*source && set->schedule == session->result_set->schedule))
            *source = each;
    }
    if (*source)
        return VKTALLY_OK;
    return api_fail(session_api(session), VKTALLY_ERROR_NOT_ATTACHED,
                    "while recording the command buffer, attach it to this session, or to the "
                    "session of which this is an unchanged copy");
}

static vktally_status check_ids(const struct api_device *api, const struct cmd_binding *source,
                                const uint32_t *ids, uint32_t count)
{
    if (!ids && count)
        return api_fail(api, VKTALLY_ERROR_NULL_ARGUMENT,
                        "`ids` is NULL, but `count` is %u; pass NULL and 0 to keep the ids", count);
    if (ids && count != source->range_count) {
        return api_fail(api, VKTALLY_ERROR_ID_COUNT, "give one id for each sample: %u, not %u",
                        source->range_count, count);
    }
    for (const struct sample_range *range = source->last; range; range = range->previous) {
        if (range->flags) {
            return api_fail(api, VKTALLY_ERROR_STILL_OPEN,
                            "sample %u must begin and end in this command buffer to get a new id",
                            range->id);
        }
    }
    return VKTALLY_OK;
}

/* Creates the pending result and its samples. The caller holds the result set's lock. */
static vktally_status add_samples(const struct session *session, const struct cmd_binding *source,
                                  const uint32_t *given, struct pending_result **pending)
{
    struct result_set *set = session->result_set;
    uint32_t *ids = arena_alloc(&set->arena, ((size_t)source->range_count + 1) * sizeof(*ids));
    if (!ids)
        return api_fail_memory(session_api(session));
    set->generation++;
    for (const struct sample_range *range = source->last; range; range = range->previous) {
        struct sample_pass *sample_pass;
        ids[range->index] = given ? given[range->index] : range->id;
        vktally_status status =
            sample_prepare(session, source->pass, ids[range->index], &sample_pass);
        if (status != VKTALLY_OK)
            return status;
    }
    *pending = pending_result_create(set, source->pass);
    if (!*pending)
        return api_fail_memory(session_api(session));
    (*pending)->ids = ids;
    for (uint32_t i = 0; i < source->range_count; i++)
        sample_pass_start(&sample_find(set, ids[i])->passes[source->pass], *pending, i);
    return VKTALLY_OK;
}

static vktally_status create_pending_result(const struct session *session,
                                            const struct cmd_binding *source, const uint32_t *ids,
                                            uint32_t count, struct pending_result **pending)
{
    vktally_status status = check_ids(session_api(session), source, ids, count);
    if (status != VKTALLY_OK)
        return status;
    result_set_lock(session->result_set);
    status = add_samples(session, source, ids, pending);
    result_set_unlock(session->result_set);
    if (status == VKTALLY_OK) {
        result_set_lock(source->pending->result_set);
        source->pending->was_renamed = true;
        result_set_unlock(source->pending->result_set);
    }
    return status;
}

static vktally_status fail_renamed(const struct api_device *api)
{
    return api_fail(api, VKTALLY_ERROR_ALREADY_RENAMED, "rename each execution only once");
}

static vktally_status rename_child(const struct session *session, struct recording *primary,
                                   struct child *child, const uint32_t *ids, uint32_t count)
{
    struct cmd_binding *source;
    vktally_status status = find_source(session, child->recording, &source);
    if (status != VKTALLY_OK)
        return status;
    for (const struct sample_renaming *each = child->renamings; each; each = each->next) {
        if (each->binding == source)
            return fail_renamed(session_api(session));
    }
    struct sample_renaming *renaming = arena_alloc(&primary->arena, sizeof(*renaming));
    if (!renaming)
        return api_fail_memory(session_api(session));
    *renaming = (struct sample_renaming){.next = child->renamings, .binding = source};
    status = create_pending_result(session, source, ids, count, &renaming->pending);
    if (status == VKTALLY_OK) {
        child->renamings = renaming;
        primary->has_samples = true;
    }
    return status;
}

vktally_status api_rename_secondary(uint64_t id, VkCommandBuffer primary, VkCommandBuffer secondary,
                                    const uint32_t *ids, uint32_t count)
{
    struct session *session;
    struct recorder *r, *executed;
    vktally_status status = session_find_running(id, &session);
    if (status == VKTALLY_OK)
        status = api_find_open_recorder(session_api(session), primary, &r);
    if (status == VKTALLY_OK)
        status = api_find_recorder(session_api(session), secondary, &executed);
    if (status != VKTALLY_OK)
        return status;
    if (r->secondary) {
        return api_fail(session_api(session), VKTALLY_ERROR_NOT_PRIMARY,
                        "give the primary first, and then the secondary that it executed");
    }
    for (uint32_t i = r->recording->child_count; i-- > 0;) {
        if (r->recording->children[i].recording == executed->recording)
            return rename_child(session, r->recording, &r->recording->children[i], ids, count);
    }
    return api_fail(session_api(session), VKTALLY_ERROR_NOT_EXECUTED,
                    "call vkCmdExecuteCommands first");
}

vktally_status api_rename_next_submit(uint64_t id, VkCommandBuffer primary, const uint32_t *ids,
                                      uint32_t count)
{
    struct session *session;
    struct recorder *r;
    vktally_status status = session_find_running(id, &session);
    if (status == VKTALLY_OK)
        status = api_find_recorder(session_api(session), primary, &r);
    if (status != VKTALLY_OK)
        return status;
    const struct api_device *api = session_api(session);
    if (r->secondary)
        return api_fail(api, VKTALLY_ERROR_NOT_PRIMARY, "use vktally_rename_secondary()");
    if (r->state.is_open)
        return api_fail(api, VKTALLY_ERROR_STILL_RECORDING, "call vkEndCommandBuffer first");

    struct cmd_binding *source;
    struct pending_result *pending;
    status = find_source(session, r->recording, &source);
    if (status != VKTALLY_OK)
        return status;
    const struct pending_result *earlier = source->next_submit;
    if (earlier && !earlier->result_set->closed)
        return fail_renamed(api);
    status = create_pending_result(session, source, ids, count, &pending);
    if (status == VKTALLY_OK)
        cmd_binding_set_next_submit(source, pending);
    return status;
}
