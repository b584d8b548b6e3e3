/*
 * A simultaneous-use secondary has one set of query slots, so a program that attaches it must give
 * each execution exclusive use of them: one queue at a time.
 *
 * The layer cannot see how the program orders its queues, so it checks afterwards. Submits that
 * share such a secondary and are in flight on different queues are linked as concurrent submits.
 * Their results are held back until both have finished, and are invalid if their GPU times overlap.
 */
#include "layer/api/submission.h"

#include "layer/api/cmd_binding.h"
#include "layer/api/sample_result.h"
#include "layer/submit/queue.h"

/* Where a recording runs within a submit: a path through executed secondaries up to the primary. */
struct execution_site {
    const struct recording *recording;
    const struct execution_site *parent;
    uint32_t child;                        /* its index among the parent's children */
    size_t first_execution, end_execution; /* its own range of the submission's executions */
};

/*
 * Finds the execution of the same collector's binding that encloses a secondary. The secondary's
 * tags count in the frame of the primary that runs it, not the frame in which it was recorded.
 */
static const struct binding_execution *find_enclosing_execution(const struct submission *submission,
                                                                const struct execution_site *site,
                                                                const struct frame_queue *frames)
{
    for (; site->parent; site = site->parent) {
        for (size_t i = site->parent->first_execution; i < site->parent->end_execution; i++) {
            const struct binding_execution *execution = submission->executions.items[i];
            if (execution->binding->frames == frames &&
                site->child >= execution->binding->first_child &&
                site->child < execution->binding->end_child)
                return execution;
        }
    }
    return NULL;
}

/* The pending result of a session's binding, which is another one for a renamed execution. */
static struct pending_result *find_renaming(const struct execution_site *site,
                                            const struct cmd_binding *binding)
{
    const struct sample_renaming *renaming =
        site->parent ? site->parent->recording->children[site->child].renamings : NULL;
    while (renaming && renaming->binding != binding)
        renaming = renaming->next;
    return renaming ? renaming->pending : binding->pending;
}

/*
 * Which frame an execution of a collector's binding counts in, if nothing redirects it. That is the
 * frame that expects it, or else the one that is open. Sets `*joined` in the second case, and
 * returns false if memory ran out for that.
 */
static bool choose_frame(const struct cmd_binding *binding, uint64_t serial,
                         struct pending_result **chosen, struct pending_result **joined)
{
    struct pending_result *own = binding->pending;
    bool may_wait = false;
    *chosen = *joined = NULL;
    if (own) {
        result_set_lock(own->result_set);
        bool is_again = own->submits && own->result_set->ended && own->last_serial != serial;
        if (!is_again && !own->is_let_go && !own->result_set->closed) {
            own->last_serial = serial;
            *chosen = own;
        }
        bool has_run = own->submits > 0;
        result_set_unlock(own->result_set);
        /* A primary counts again only through vktally_pass_attach(). */
        if (*chosen || (has_run && !own->is_secondary))
            return true;
        /* Only work from a frame may go on to the next. A program that measures every tenth frame
         * would otherwise get the work of ten. */
        may_wait = !own->is_secondary;
    }
    bool has_memory = frame_queue_join(binding->frames, may_wait, joined);
    *chosen = *joined;
    return has_memory;
}

static void restore_next_submit(const struct binding_execution *execution)
{
    if (execution->took_next_submit)
        cmd_binding_set_next_submit(execution->binding, execution->pending);
}

/* Ends the use of a pending result from frame_queue_join(), which expects only one execution. */
static void leave_frame(struct pending_result *joined)
{
    if (joined) {
        pending_result_abandon(joined);
        result_set_release(joined->result_set);
    }
}

/* Chooses who gets the execution's results, and registers it there. */
static bool register_execution(struct binding_execution *execution,
                               const struct submission *submission,
                               const struct execution_site *site)
{
    struct cmd_binding *binding = execution->binding;
    const struct binding_execution *enclosing =
        binding->frames ? find_enclosing_execution(submission, site, binding->frames) : NULL;
    struct pending_result *joined = NULL;
    if (enclosing)
        execution->pending = enclosing->pending;
    else if ((execution->pending = atomic_exchange(&binding->next_submit, NULL)))
        execution->took_next_submit = true;
    else if (!binding->frames)
        execution->pending = find_renaming(site, binding);
    else if (!choose_frame(binding, submission->serial, &execution->pending, &joined))
        return false;
    bool is_registered = binding_execution_register(execution);
    if (joined && !is_registered)
        joined->result_set->incomplete = true;
    leave_frame(joined);
    return is_registered;
}

static bool add_execution(struct submission *submission, const struct execution_site *site,
                          struct cmd_binding *binding)
{
    struct binding_execution *execution =
        array_reserve(&submission->executions, 1) ? memory_alloc(1, sizeof(*execution)) : NULL;
    if (!execution)
        return false;
    *execution = (struct binding_execution){
        .source = binding->pending, .count = binding->range_count, .binding = binding};
    if (!register_execution(execution, submission, site)) {
        restore_next_submit(execution);
        memory_free(execution);
        return false;
    }
    submission->executions.items[submission->executions.count++] = execution;
    return true;
}

static bool needs_exclusive_use(const struct submission *submission,
                                const struct recording *recording)
{
    for (size_t i = 0; i < submission->exclusive_secondaries.count; i++) {
        if (submission->exclusive_secondaries.items[i] == recording)
            return true;
    }
    return false;
}

/*
 * Walks a recording and its secondaries. Returns false if memory runs out, or had run out while
 * they were recorded.
 */
static bool add_executions(struct submission *submission, struct execution_site site)
{
    const struct recording *recording = site.recording;
    if (!recording->has_samples)
        return true;
    if (recording->incomplete)
        return false;
    bool is_shared = site.parent && recording->result_count && recording->simultaneous &&
                     recording->family->queue_count > 1;
    if (is_shared && !needs_exclusive_use(submission, recording) &&
        !array_push(&submission->exclusive_secondaries, recording))
        return false;

    site.first_execution = submission->executions.count;
    for (struct cmd_binding *each = recording->cmd_bindings; each; each = each->next) {
        if (!each->is_idle && !add_execution(submission, &site, each))
            return false;
    }
    site.end_execution = submission->executions.count;
    for (uint32_t i = 0; i < recording->child_count; i++) {
        struct execution_site child = {recording->children[i].recording, &site, i, 0, 0};
        if (!add_executions(submission, child))
            return false;
    }
    return true;
}

/* Tells every result set that this recording would have reported to that it has lost results. */
static void mark_results_incomplete(const struct recording *recording)
{
    for (struct cmd_binding *each = recording->cmd_bindings; each; each = each->next) {
        struct pending_result *held = atomic_exchange(&each->next_submit, NULL);
        struct pending_result *pending = held ? held : each->pending;
        if (!held && each->frames && !each->is_idle)
            choose_frame(each, 0, &pending, &held);
        if (pending)
            pending->result_set->incomplete = true;
        if (held)
            result_set_release(held->result_set);
    }
    for (uint32_t i = 0; i < recording->child_count; i++) {
        const struct child *child = &recording->children[i];
        for (const struct sample_renaming *each = child->renamings; each; each = each->next)
            each->pending->result_set->incomplete = true;
        mark_results_incomplete(child->recording);
    }
}

static bool share_a_secondary(const struct submission *a, const struct submission *b)
{
    for (size_t i = 0; a->queue != b->queue && i < a->exclusive_secondaries.count; i++) {
        if (needs_exclusive_use(b, a->exclusive_secondaries.items[i]))
            return true;
    }
    return false;
}

static bool link_concurrent_submits(struct submission *submission)
{
    struct api_device *api = submission->api;
    bool ok = true;
    os_mutex_lock(&api->exclusive_use_lock);
    for (struct submission *other = api->exclusive_submits; ok && other;
         other = other->next_exclusive) {
        if (!share_a_secondary(submission, other))
            continue;
        ok = array_reserve(&other->concurrent_submits, 1) &&
             array_push(&submission->concurrent_submits, other);
        if (ok) {
            other->concurrent_submits.items[other->concurrent_submits.count++] = submission;
            other->concurrent_unfinished++;
            submission->concurrent_unfinished++;
        }
    }
    submission->next_exclusive = api->exclusive_submits;
    api->exclusive_submits = submission;
    os_mutex_unlock(&api->exclusive_use_lock);
    return ok;
}

struct submission *api_submission_create(struct queue *queue,
                                         const struct submitted_cmdbuf *cmdbufs, size_t count,
                                         bool is_measured)
{
    static _Atomic uint64_t last_serial;
    struct submission *submission = is_measured ? memory_alloc(1, sizeof(*submission)) : NULL;
    bool ok = submission != NULL;
    if (ok) {
        submission->api = queue->family->device->api;
        submission->queue = queue;
        submission->serial = ++last_serial;
    }
    for (size_t i = 0; ok && i < count; i++)
        ok = add_executions(submission, (struct execution_site){.recording = cmdbufs[i].recording});
    if (ok && (submission->exclusive_secondaries.count == 0 || link_concurrent_submits(submission)))
        return submission;

    if (submission)
        api_submission_cancel(submission);
    for (size_t i = 0; i < count; i++)
        mark_results_incomplete(cmdbufs[i].recording);
    device_drop_sample(queue->family->device);
    return NULL;
}

/* Hands the executions to their pending results, and frees the submission. */
static void publish_results(struct submission *submission)
{
    if (submission->violates_exclusive_use && submission->executions.count) {
        handle_log(submission->api, VKTALLY_ERROR_SIMULTANEOUS_USE,
                   "run an attached simultaneous-use secondary on one queue at a time; "
                   "this submit has no results");
    }
    for (size_t i = 0; i < submission->executions.count; i++) {
        struct binding_execution *execution = submission->executions.items[i];
        if (submission->violates_exclusive_use)
            sample_result_invalidate_all(execution, SCOPE_SIMULTANEOUS_USE);
        if (execution->took_next_submit)
            result_set_release(execution->pending->result_set);
        binding_execution_finish(execution);
    }
    array_finish(&submission->executions);
    array_finish(&submission->exclusive_secondaries);
    array_finish(&submission->concurrent_submits);
    memory_free(submission);
}

static bool may_overlap(const struct span *a, const struct span *b)
{
    return a->started && b->started &&
           (a->absent || b->absent || (a->start_ns < b->end_ns && b->start_ns < a->end_ns));
}

bool submission_finish(struct submission *submission)
{
    struct api_device *api = submission->api;
    bool may_be_invalid = submission->violates_exclusive_use;
    if (submission->exclusive_secondaries.count == 0) {
        publish_results(submission);
        return may_be_invalid;
    }

    os_mutex_lock(&api->exclusive_use_lock);
    struct submission **link = &api->exclusive_submits;
    while (*link && *link != submission)
        link = &(*link)->next_exclusive;
    if (*link)
        *link = submission->next_exclusive;
    submission->is_finished = true;
    for (size_t i = 0; i < submission->concurrent_submits.count; i++) {
        struct submission *other = submission->concurrent_submits.items[i];
        if (!other->is_finished)
            continue;
        if (may_overlap(&submission->time, &other->time))
            submission->violates_exclusive_use = other->violates_exclusive_use = true;
        submission->concurrent_unfinished--;
        if (--other->concurrent_unfinished == 0)
            publish_results(other);
    }
    may_be_invalid = submission->violates_exclusive_use || submission->concurrent_unfinished > 0;
    if (submission->concurrent_unfinished == 0)
        publish_results(submission);
    os_mutex_unlock(&api->exclusive_use_lock);
    return may_be_invalid;
}

void api_submission_cancel(struct submission *submission)
{
    while (submission->executions.count) {
        struct binding_execution *execution =
            submission->executions.items[--submission->executions.count];
        restore_next_submit(execution);
        binding_execution_cancel(execution);
    }
    submission_finish(submission);
}
