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

/* Whether `r` can reset the secondary's slots, or have them reset, around this execution. */
static bool can_reset(const struct recorder *r, const struct recorder *secondary)
{
    /* An unknown command has begun the render pass. */
    if (!r->state.render_pass.inside)
        return false;
    /* It does not know what runs around it. If it has a plain copy, its parent decides. */
    if (r->state.render_pass.inherited)
        return r->plain_copy != NULL;
    /* Its parent resets the slots right before it and copies them right after it, which must not
     * be in a suspension. */
    return !r->secondary ||
           !(r->recording->starts_resuming || secondary->state.render_pass.suspends);
}

/*
 * No reset can be injected between the primaries that a suspended render pass joins. Only a
 * secondary that declares SUSPENDING can leave its slots in use there
 * (VUID-vkCmdExecuteCommands-flags-06026), so only the first primary may run it.
 */
static bool may_run_in_joined_primary(const struct recorder *r, const struct recorder *secondary)
{
    return secondary->state.render_pass.suspends ? r->recording->starts_resuming
                                                 : r->state.render_pass.suspends;
}

bool slot_reuse_claim(struct recorder *r, const struct recorder *secondary)
{
    const struct recording *recording = secondary->recording;
    if (!r->recording->has_deferred_resets && r->claims.count)
        hash_index_clear(&r->claims);
    if (!secondary->state.render_pass.inherited || !secondary->state.reset_by_parent ||
        !recording->result_count)
        return true;
    if (!can_reset(r, secondary))
        return false;
    return !any_in(recording, may_repeat, NULL) ||
           !(may_run_in_joined_primary(r, secondary) || any_in(recording, is_claimed, r) ||
             any_in(recording, fails_to_claim, r));
}

void slot_reuse_give_up(struct recording *recording)
{
    log_warn_once("a secondary may run again before its queries are reset, and the layer could not "
                  "copy it; its values are absent, and validation may report the queries");
    recording->has_mixed_results = true;
    for (uint32_t i = 0; i < recording->child_count; i++) {
        if (!recording->children[i].is_plain_copy)
            slot_reuse_give_up(recording->children[i].recording);
    }
}
