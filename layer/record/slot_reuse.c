#include "layer/record/slot_reuse.h"

/*
 * Whether `test` holds for the recording, or for a secondary in it that does not run as a plain
 * copy.
 */
static bool any_in(const struct recording *recording,
                   bool (*test)(const struct recording *recording, void *context), void *context)
{
    for (uint32_t i = 0; i < recording->child_count; i++) {
        const struct child *child = &recording->children[i];
        if (!child->is_plain_copy && any_in(child->recording, test, context))
            return true;
    }
    return test(recording, context);
}

static bool may_repeat(const struct recording *recording, void *context)
{
    (void)context;
    return recording->simultaneous && recording->result_count;
}

static bool is_same(const struct recording *recording, void *other)
{
    return recording == other;
}

static uint32_t hash_of(const struct recording *recording)
{
    return hash_number(POINTER_KEY(recording));
}

static bool is_claimed(const struct recording *owner, void *recorder)
{
    const struct recorder *r = recorder;
    uint32_t probe = 0, index;
    while ((index = hash_index_next(&r->claims, hash_of(owner), &probe)) != HASH_INDEX_NONE) {
        const struct child *child =
            index < r->recording->child_count ? &r->recording->children[index] : NULL;
        if (child && child->reset_deferred && any_in(child->recording, is_same, (void *)owner))
            return true;
    }
    return false;
}

static bool fails_to_claim(const struct recording *owner, void *recorder)
{
    struct recorder *r = recorder;
    return owner->ranges.count &&
           !hash_index_add(&r->claims, hash_of(owner), r->recording->child_count);
}

/* Whether no other command buffer can use the secondary's slots next to this execution. */
static bool is_safe_from_others(const struct recorder *r, const struct recorder *secondary)
{
    /* A secondary does not know what runs around it. If it has a plain copy, its parent decides. */
    if (r->secondary)
        return r->plain_copy != NULL;
    /* An unknown command has begun the render pass. */
    if (!r->state.render_pass.inside)
        return false;
    /* No reset can be injected between the primaries that a suspended render pass joins. Only a
     * secondary that declares SUSPENDING can leave its slots in use there
     * (VUID-vkCmdExecuteCommands-flags-06026), so only the first primary may run it. */
    return secondary->state.render_pass.suspends ? !r->recording->starts_resuming
                                                 : !r->state.render_pass.suspends;
}

bool slot_reuse_claim(struct recorder *r, const struct recorder *secondary)
{
    const struct recording *recording = secondary->recording;
    if (!r->recording->has_deferred_resets && r->claims.count)
        hash_index_clear(&r->claims);
    if (!secondary->state.render_pass.inherited || !recording->result_count)
        return true;
    /* A secondary that continues a render pass may be repeated with all that it executes. */
    if (!any_in(recording, may_repeat, NULL) && !r->state.render_pass.inherited)
        return true;
    return !any_in(recording, is_claimed, r) && is_safe_from_others(r, secondary) &&
           !any_in(recording, fails_to_claim, r);
}
