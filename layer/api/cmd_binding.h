/*
 * What the API stores in a recording. A cmd_binding says that a stretch of the command buffer is
 * measured for a session or a collector. Its sample_ranges are the samples and tags in it.
 *
 * Both are allocated from the recording's arena. The program already synchronises access to the
 * command buffer, so adding a range takes no lock.
 */
#pragma once

#include "layer/api/frame_queue.h"
#include "layer/api/wanted_queries.h"
#include "layer/record/edge.h"

enum range_kind {
    RANGE_SAMPLE,
    RANGE_FRAME, /* the outermost range of a collector's binding */
    RANGE_TAG,
    /* These two are hidden: they have no results, and are there to take their vktally_tag_end(). */
    RANGE_DISABLED_TAG,
    RANGE_REFUSED_TAG,
};

/* The commands that a sample or tag covers in one command buffer. Its SCOPE_SAMPLE edges point to
 * it. */
struct sample_range {
    struct cmd_binding *binding;
    struct sample_range *outer, *previous;
    enum range_kind kind;
    uint32_t index; /* among the binding's ranges that are not hidden, in the order of beginning */
    uint32_t id;    /* a sample's id; the key of a RANGE_TAG, which it holds; else VKTALLY_NO_TAG */
    /* SCOPE_CONTINUED if it continues a sample; SCOPE_CONTINUES if it was left open. */
    uint32_t flags;
};

struct cmd_binding {
    struct cmd_binding *next; /* in the recording's list, newest first */
    /* The session's result set or `frames` while ranges may still be added, and NULL after that. */
    const void *active_for;
    /* What expects it. NULL if a collector's was made outside a pass, or with no counters. */
    struct pending_result *pending;
    uint32_t pass;
    /* If not NULL, the next execution reports to this pending result instead of `pending`. */
    _Atomic(struct pending_result *) next_submit;

    uint32_t range_count; /* without the hidden ones */
    struct sample_range *innermost, *last;
    /* The recording's children (executed secondaries) that were added while it was active. */
    uint32_t first_child, end_child;
    /* What the recording would collect without any binding, and what this one adds. */
    struct wanted_queries unattached, wanted;

    /* The rest is used only for a collector. */
    struct frame_queue *frames;
    uint64_t epoch; /* of `frames`, when the binding was made */
    bool is_idle;   /* it measures nothing, and only pairs the begins and ends of hidden tags */
    bool is_one_time;
    bool has_released_names; /* see cmd_binding_release_names() */
    /* See "Refused tags" in cmd_binding.c. */
    struct sample_range *first_refused;
    size_t first_refused_op;
    uint32_t open_accepted; /* the begins that were not refused, less the ends */
    bool ends_refused;      /* there was an end with none of those open */
};

/*
 * Redirects one execution of a secondary's binding to a pending result that has new sample ids. It
 * is allocated from the arena of the primary that executes the secondary.
 */
struct sample_renaming {
    struct sample_renaming *next;
    const struct cmd_binding *binding;
    struct pending_result *pending;
};

/*
 * Finds the recorder of a command buffer that the program passed in. Logs and fails unless the
 * command buffer belongs to this device and is in the recording state or has been recorded.
 */
vktally_status api_find_recorder(const struct api_device *api, VkCommandBuffer cmdbuf,
                                 struct recorder **r);
/* Like api_find_recorder(), but the command buffer must be in the recording state. */
vktally_status api_find_open_recorder(const struct api_device *api, VkCommandBuffer cmdbuf,
                                      struct recorder **r);

/* Returns the recording's active binding to a session's result set or a frame queue, or NULL. */
static inline struct cmd_binding *cmd_binding_find(const struct recording *recording,
                                                   const void *owner)
{
    struct cmd_binding *binding = recording->cmd_bindings;
    while (binding && binding->active_for != owner)
        binding = binding->next;
    return binding;
}

/*
 * A binding is made in steps, so that a call can run out of memory before it has changed anything.
 * This one returns a zeroed binding, or NULL.
 */
struct cmd_binding *cmd_binding_reserve(struct recorder *r);
/* Makes a pass of the set wait for the binding. False when memory runs out. */
bool cmd_binding_expect(struct cmd_binding *binding, const struct recorder *r,
                        struct result_set *set, uint32_t pass);
/*
 * Makes it the active binding of `owner`. From here on, the recording also has the wanted queries.
 * With NULL for those, the binding is idle.
 */
void cmd_binding_begin(struct cmd_binding *binding, struct recorder *r, const void *owner,
                       const struct wanted_queries *wanted);
/* Ends the binding's open ranges, and stops collecting its counters. */
void cmd_binding_detach(struct cmd_binding *binding, struct recorder *r);
/* Whether a new binding for `owner` ends this one. */
bool cmd_binding_is_superseded_by(const struct cmd_binding *binding, const void *owner);

/* Gives a secondary that has just begun these queries, whether or not it will be attached. */
void cmd_binding_measure_unattached(struct recorder *r, const struct wanted_queries *wanted);

/*
 * Takes over the reference that `pending` holds on its result set, and abandons any earlier
 * redirection that no submit has used. `pending` may be NULL.
 */
void cmd_binding_set_next_submit(struct cmd_binding *binding, struct pending_result *pending);
/* Makes all its tags count as left open, when it is unknown which end was whose. */
void cmd_binding_invalidate_tags(const struct cmd_binding *binding);
/* Call it once the binding cannot run again. */
void cmd_binding_release_names(struct cmd_binding *binding);

/* Whether vktally_tag_end() has a tag to end. */
static inline bool cmd_binding_can_end_tag(const struct cmd_binding *binding)
{
    return binding->innermost && binding->innermost->kind != RANGE_FRAME;
}

/* The same, unless the program seems to skip the ends of refused tags. */
static inline bool cmd_binding_has_open_tags(const struct cmd_binding *binding)
{
    return binding->ends_refused ? cmd_binding_can_end_tag(binding) : binding->open_accepted > 0;
}

static inline struct sample_range *sample_range_reserve(struct recorder *r)
{
    return arena_alloc(&r->recording->arena, sizeof(struct sample_range));
}

static inline bool sample_range_is_hidden(const struct sample_range *range)
{
    return range->kind >= RANGE_DISABLED_TAG;
}

static inline void sample_range_add_edge(struct sample_range *range, struct recorder *r,
                                         enum op_type type)
{
    if (!sample_range_is_hidden(range) || range->binding->first_refused)
        recorder_add_sample_edge(r, type, range);
}

static inline void sample_range_begin(struct sample_range *range, struct cmd_binding *binding,
                                      struct recorder *r, enum range_kind kind, uint32_t id)
{
    *range = (struct sample_range){
        .binding = binding,
        .outer = binding->innermost,
        .previous = binding->last,
        .kind = kind,
        .index = binding->range_count,
        .id = id,
    };
    binding->range_count += !sample_range_is_hidden(range);
    binding->innermost = binding->last = range;
    sample_range_add_edge(range, r, OP_BEGIN);
}

static inline void sample_range_end(struct cmd_binding *binding, struct recorder *r)
{
    struct sample_range *range = binding->innermost;
    binding->innermost = range->outer;
    sample_range_add_edge(range, r, OP_END);
}

/* Members of `api_callbacks`; see layer/record/api_callbacks.h. */
void api_secondary_execute(struct recorder *r, const struct recording *secondary);
void api_recording_end(struct recorder *r);
void api_recording_abandon(struct recorder *r);
void api_recording_clear(struct recording *recording);
