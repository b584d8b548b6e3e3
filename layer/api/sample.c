/* Attaches command buffers to a session, and records its samples. */
#include "layer/api/cmd_binding.h"
#include "layer/api/session.h"

struct sample *sample_find(struct result_set *set, uint32_t id)
{
    return map_find(&set->samples_by_id, (uint64_t)id + 1);
}

static struct sample *create_sample(struct result_set *set, uint32_t id)
{
    size_t size = sizeof(struct sample) + set->schedule->pass_count * sizeof(struct sample_pass);
    struct sample *sample = array_reserve(&set->samples, 1) ? arena_alloc(&set->arena, size) : NULL;
    if (!sample)
        return NULL;
    memset(sample, 0, size);
    sample->id = id;
    if (!map_insert(&set->samples_by_id, (uint64_t)id + 1, sample))
        return NULL;
    set->samples.items[set->samples.count++] = sample;
    return sample;
}

bool sample_pass_is_lost(const struct sample_pass *sample_pass)
{
    for (size_t i = 0; i < sample_pass->parts.count; i++) {
        const struct pending_result *pending = sample_pass->parts.items[i].pending;
        if (pending->abandoned && pending->submits == 0)
            return true;
    }
    return false;
}

bool sample_pass_is_listed(const struct sample_pass *sample_pass)
{
    const struct pending_result *pending =
        sample_pass->parts.count ? sample_pass->parts.items[0].pending : NULL;
    return pending && (!pending->was_renamed || pending->executions.count > 0);
}

vktally_status sample_prepare(const struct session *session, uint32_t pass, uint32_t id,
                              struct sample_pass **sample_pass)
{
    struct result_set *set = session->result_set;
    struct sample *sample = sample_find(set, id);
    if (!sample)
        sample = create_sample(set, id);
    if (!sample || !array_reserve(&sample->passes[pass].parts, 1))
        return api_fail_memory(session_api(session));
    *sample_pass = &sample->passes[pass];
    bool is_taken = (*sample_pass)->parts.count > 0 && !sample_pass_is_lost(*sample_pass);
    if (is_taken || (*sample_pass)->generation == set->generation) {
        return api_fail(session_api(session), VKTALLY_ERROR_DUPLICATE_ID,
                        "id %u is taken in pass %u; choose another", id, pass);
    }
    (*sample_pass)->generation = set->generation;
    return VKTALLY_OK;
}

void sample_pass_start(struct sample_pass *sample_pass, struct pending_result *pending,
                       uint32_t index)
{
    sample_pass->parts.items[0] = (struct sample_part){pending, index};
    sample_pass->parts.count = 1;
    sample_pass->is_open = false;
}

vktally_status api_session_attach(uint64_t id, VkCommandBuffer cmdbuf, uint32_t pass)
{
    struct session *session;
    struct recorder *r;
    vktally_status status = session_find_running(id, &session);
    if (status != VKTALLY_OK)
        return status;
    const struct api_device *api = session_api(session);
    status = counter_config_check_pass(&session->config, pass);
    if (status == VKTALLY_OK)
        status = api_find_open_recorder(api, cmdbuf, &r);
    if (status != VKTALLY_OK)
        return status;
    struct cmd_binding *binding = cmd_binding_find(r->recording, session->result_set);
    if (binding) {
        return api_fail(api, VKTALLY_ERROR_ALREADY_ATTACHED,
                        "it is attached to pass %u; record each pass in its own command buffers",
                        binding->pass);
    }
    struct result_set *set = session->result_set;
    struct wanted_queries wanted;
    status = wanted_queries_choose(&wanted, api, set->schedule, pass, r->recording, set);
    if (status != VKTALLY_OK)
        return status;
    binding = cmd_binding_reserve(r);
    if (!binding || !cmd_binding_expect(binding, r, set, pass))
        return api_fail_memory(api);
    cmd_binding_begin(binding, r, set, &wanted);
    return VKTALLY_OK;
}

/* The objects that a call to begin, continue or end a sample works on. */
struct sample_site {
    struct session *session;
    const struct api_device *api;
    struct recorder *r;
    struct cmd_binding *binding;
};

static vktally_status find_site(uint64_t id, VkCommandBuffer cmdbuf, struct sample_site *site)
{
    vktally_status status = session_find_running(id, &site->session);
    if (status != VKTALLY_OK)
        return status;
    site->api = session_api(site->session);
    status = api_find_open_recorder(site->api, cmdbuf, &site->r);
    if (status != VKTALLY_OK)
        return status;
    site->binding = cmd_binding_find(site->r->recording, site->session->result_set);
    if (site->binding)
        return VKTALLY_OK;
    return api_fail(site->api, VKTALLY_ERROR_NOT_ATTACHED,
                    "call vktally_session_attach() after each vkBeginCommandBuffer");
}

static bool is_open_here(const struct cmd_binding *binding, uint32_t id)
{
    const struct sample_range *range = binding->innermost;
    while (range && range->id != id)
        range = range->outer;
    return range != NULL;
}

static vktally_status add_first_part(const struct sample_site *site, uint32_t id)
{
    const struct cmd_binding *binding = site->binding;
    struct sample_pass *sample_pass;
    site->session->result_set->generation++;
    vktally_status status = sample_prepare(site->session, binding->pass, id, &sample_pass);
    if (status == VKTALLY_OK) {
        sample_pass_start(sample_pass, binding->pending, binding->range_count);
        sample_pass->is_open = true;
    }
    return status;
}

static vktally_status add_continued_part(const struct sample_site *site, uint32_t id)
{
    const struct cmd_binding *binding = site->binding;
    struct sample *sample = sample_find(site->session->result_set, id);
    struct sample_pass *sample_pass = sample ? &sample->passes[binding->pass] : NULL;
    if (!sample_pass || sample_pass->parts.count == 0) {
        return api_fail(site->api, VKTALLY_ERROR_UNKNOWN_SAMPLE, "begin sample %u in pass %u first",
                        id, binding->pass);
    }
    if (!sample_pass->is_open) {
        return api_fail(site->api, VKTALLY_ERROR_NOT_OPEN,
                        "sample %u has ended; only an open sample can be continued", id);
    }
    if (site->r->secondary || sample_pass->parts.items[0].pending->is_secondary) {
        return api_fail(site->api, VKTALLY_ERROR_NOT_PRIMARY,
                        "sample %u can only continue from one primary to another; a sample in a "
                        "secondary must begin and end there",
                        id);
    }
    if (is_open_here(binding, id)) {
        return api_fail(site->api, VKTALLY_ERROR_ALREADY_OPEN,
                        "continue sample %u on another command buffer", id);
    }
    struct sample_part part = {binding->pending, binding->range_count};
    return array_push(&sample_pass->parts, part) ? VKTALLY_OK : api_fail_memory(site->api);
}

static vktally_status begin_range(uint64_t session, VkCommandBuffer cmdbuf, uint32_t id,
                                  uint32_t flags)
{
    struct sample_site site;
    vktally_status status = find_site(session, cmdbuf, &site);
    if (status != VKTALLY_OK)
        return status;
    struct sample_range *range = sample_range_reserve(site.r);
    if (!range)
        return api_fail_memory(site.api);
    result_set_lock(site.session->result_set);
    status = flags & SCOPE_CONTINUED ? add_continued_part(&site, id) : add_first_part(&site, id);
    result_set_unlock(site.session->result_set);
    if (status == VKTALLY_OK) {
        sample_range_begin(range, site.binding, site.r, RANGE_SAMPLE, id);
        range->flags = flags;
    }
    return status;
}

vktally_status api_sample_begin(uint64_t session, VkCommandBuffer cmdbuf, uint32_t id)
{
    return begin_range(session, cmdbuf, id, 0);
}

vktally_status api_sample_continue(uint64_t session, VkCommandBuffer cmdbuf, uint32_t id)
{
    return begin_range(session, cmdbuf, id, SCOPE_CONTINUED);
}

vktally_status api_sample_end(uint64_t session, VkCommandBuffer cmdbuf, uint32_t id)
{
    struct sample_site site;
    vktally_status status = find_site(session, cmdbuf, &site);
    if (status != VKTALLY_OK)
        return status;
    struct cmd_binding *binding = site.binding;
    if (!is_open_here(binding, id)) {
        return api_fail(site.api, VKTALLY_ERROR_NOT_OPEN,
                        "begin or continue sample %u on this command buffer first", id);
    }
    if (binding->innermost->id != id) {
        return api_fail(site.api, VKTALLY_ERROR_NOT_INNERMOST, "end sample %u before sample %u",
                        binding->innermost->id, id);
    }

    result_set_lock(site.session->result_set);
    struct sample_pass *sample_pass =
        &sample_find(site.session->result_set, id)->passes[binding->pass];
    bool ends_here =
        sample_pass->parts.items[sample_pass->parts.count - 1].pending == binding->pending;
    if (ends_here)
        sample_pass->is_open = false;
    result_set_unlock(site.session->result_set);
    if (!ends_here) {
        return api_fail(site.api, VKTALLY_ERROR_NOT_OPEN,
                        "end sample %u on the command buffer that continues it", id);
    }
    sample_range_end(binding, site.r);
    return VKTALLY_OK;
}
