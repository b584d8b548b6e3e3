/* Recording a session's samples. */
#include "layer/api/attachment.h"
#include "layer/api/session.h"

struct sample *sample_find(struct round *round, uint32_t id)
{
    return map_find(&round->samples_by_id, (uint64_t)id + 1);
}

static struct sample *create_sample(struct round *round, uint32_t id)
{
    size_t size = sizeof(struct sample) + round->schedule->pass_count * sizeof(struct sample_track);
    struct sample *sample =
        array_reserve(&round->samples, 1) ? arena_alloc(&round->arena, size) : NULL;
    if (!sample)
        return NULL;
    memset(sample, 0, size);
    sample->id = id;
    if (!map_insert(&round->samples_by_id, (uint64_t)id + 1, sample))
        return NULL;
    round->samples.items[round->samples.count++] = sample;
    return sample;
}

bool sample_track_is_lost(const struct sample_track *track)
{
    for (size_t i = 0; i < track->parts.count; i++) {
        const struct claim *claim = track->parts.items[i].claim;
        if (claim->abandoned && claim->submits == 0)
            return true;
    }
    return false;
}

bool sample_track_is_listed(const struct sample_track *track)
{
    const struct claim *claim = track->parts.count ? track->parts.items[0].claim : NULL;
    return claim && (!claim->was_renamed || claim->visits.count > 0);
}

vktally_status sample_prepare(const struct session *session, uint32_t pass, uint32_t id,
                              struct sample_track **track)
{
    struct round *round = session->round;
    struct sample *sample = sample_find(round, id);
    if (!sample)
        sample = create_sample(round, id);
    if (!sample || !array_reserve(&sample->tracks[pass].parts, 1))
        return api_fail_memory(session_api(session));
    *track = &sample->tracks[pass];
    bool is_taken = (*track)->parts.count > 0 && !sample_track_is_lost(*track);
    if (is_taken || (*track)->mark == round->last_mark) {
        return api_fail(session_api(session), VKTALLY_ERROR_DUPLICATE_ID,
                        "choose another id than %u in pass %u", id, pass);
    }
    (*track)->mark = round->last_mark;
    return VKTALLY_OK;
}

void sample_track_start(struct sample_track *track, struct claim *claim, uint32_t index)
{
    track->parts.items[0] = (struct sample_part){claim, index};
    track->parts.count = 1;
    track->is_open = false;
}

vktally_status api_session_attach(uint64_t id, VkCommandBuffer commands, uint32_t pass)
{
    struct session *session;
    struct recorder *r;
    vktally_status status = session_find_running(id, &session);
    if (status != VKTALLY_OK)
        return status;
    const struct api_device *api = session_api(session);
    status = choice_check_pass(&session->choice, pass);
    if (status == VKTALLY_OK)
        status = attachment_find_open_recorder(api, commands, &r);
    if (status != VKTALLY_OK)
        return status;
    struct attachment *attachment = attachment_find(r->recording, session->round);
    if (attachment) {
        return api_fail(api, VKTALLY_ERROR_ALREADY_ATTACHED,
                        "it belongs to pass %u; record each pass in its own command buffers",
                        attachment->pass);
    }
    return attachment_create(api, r, session->round, pass, &attachment);
}

/* Where a sample's edge is to go. */
struct site {
    struct session *session;
    const struct api_device *api;
    struct recorder *r;
    struct attachment *attachment;
};

static vktally_status find_site(uint64_t id, VkCommandBuffer commands, struct site *site)
{
    vktally_status status = session_find_running(id, &site->session);
    if (status != VKTALLY_OK)
        return status;
    site->api = session_api(site->session);
    status = attachment_find_open_recorder(site->api, commands, &site->r);
    if (status != VKTALLY_OK)
        return status;
    site->attachment = attachment_find(site->r->recording, site->session->round);
    if (site->attachment)
        return VKTALLY_OK;
    return api_fail(site->api, VKTALLY_ERROR_NOT_ATTACHED,
                    "call vktally_session_attach() after each vkBeginCommandBuffer");
}

static bool is_open_here(const struct attachment *attachment, uint32_t id)
{
    const struct piece *piece = attachment->innermost;
    while (piece && piece->id != id)
        piece = piece->outer;
    return piece != NULL;
}

static vktally_status start_track(const struct site *site, uint32_t id)
{
    const struct attachment *attachment = site->attachment;
    struct sample_track *track;
    site->session->round->last_mark++;
    vktally_status status = sample_prepare(site->session, attachment->pass, id, &track);
    if (status == VKTALLY_OK) {
        sample_track_start(track, attachment->claim, attachment->piece_count);
        track->is_open = true;
    }
    return status;
}

static vktally_status extend_track(const struct site *site, uint32_t id)
{
    const struct attachment *attachment = site->attachment;
    struct sample *sample = sample_find(site->session->round, id);
    struct sample_track *track = sample ? &sample->tracks[attachment->pass] : NULL;
    if (!track || track->parts.count == 0) {
        return api_fail(site->api, VKTALLY_ERROR_UNKNOWN_SAMPLE, "begin sample %u in pass %u first",
                        id, attachment->pass);
    }
    if (!track->is_open) {
        return api_fail(site->api, VKTALLY_ERROR_NOT_OPEN,
                        "sample %u has ended; leave it open to continue it", id);
    }
    if (site->r->secondary || track->parts.items[0].claim->of_secondary) {
        return api_fail(site->api, VKTALLY_ERROR_NOT_PRIMARY,
                        "continue sample %u from one primary to another; in a secondary, begin "
                        "and end it",
                        id);
    }
    if (is_open_here(attachment, id)) {
        return api_fail(site->api, VKTALLY_ERROR_ALREADY_OPEN,
                        "continue sample %u on another command buffer", id);
    }
    struct sample_part part = {attachment->claim, attachment->piece_count};
    return array_push(&track->parts, part) ? VKTALLY_OK : api_fail_memory(site->api);
}

static vktally_status begin_piece(uint64_t session, VkCommandBuffer commands, uint32_t id,
                                  uint32_t flags)
{
    struct site site;
    vktally_status status = find_site(session, commands, &site);
    if (status != VKTALLY_OK)
        return status;
    struct piece *piece = piece_reserve(site.r);
    if (!piece)
        return api_fail_memory(site.api);
    round_lock(site.session->round);
    status = flags & SCOPE_CONTINUED ? extend_track(&site, id) : start_track(&site, id);
    round_unlock(site.session->round);
    if (status == VKTALLY_OK)
        piece_begin(piece, site.attachment, site.r, id, flags);
    return status;
}

vktally_status api_sample_begin(uint64_t session, VkCommandBuffer commands, uint32_t id)
{
    return begin_piece(session, commands, id, 0);
}

vktally_status api_sample_continue(uint64_t session, VkCommandBuffer commands, uint32_t id)
{
    return begin_piece(session, commands, id, SCOPE_CONTINUED);
}

vktally_status api_sample_end(uint64_t session, VkCommandBuffer commands, uint32_t id)
{
    struct site site;
    vktally_status status = find_site(session, commands, &site);
    if (status != VKTALLY_OK)
        return status;
    struct attachment *attachment = site.attachment;
    if (!is_open_here(attachment, id)) {
        return api_fail(site.api, VKTALLY_ERROR_NOT_OPEN,
                        "begin or continue sample %u on this command buffer first", id);
    }
    if (attachment->innermost->id != id) {
        return api_fail(site.api, VKTALLY_ERROR_NOT_INNERMOST, "end sample %u before sample %u",
                        attachment->innermost->id, id);
    }

    round_lock(site.session->round);
    struct sample_track *track = &sample_find(site.session->round, id)->tracks[attachment->pass];
    bool ends_here = track->parts.items[track->parts.count - 1].claim == attachment->claim;
    if (ends_here)
        track->is_open = false;
    round_unlock(site.session->round);
    if (!ends_here) {
        return api_fail(site.api, VKTALLY_ERROR_NOT_OPEN,
                        "end sample %u on the command buffer that continues it", id);
    }
    piece_end(attachment, site.r);
    return VKTALLY_OK;
}
