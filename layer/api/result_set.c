#include "layer/api/result_set.h"

#include "layer/api/sample_result.h"
#include "layer/api/tag_table.h"

struct result_set *result_set_create(struct schedule *schedule, struct tag_table *tags)
{
    struct result_set *set =
        memory_alloc(1, sizeof(*set) + schedule->pass_count * sizeof(set->passes[0]));
    if (!set)
        return NULL;
    set->references = set->readers = 1;
    set->schedule = schedule_hold(schedule);
    set->lock = (os_mutex)OS_MUTEX_INITIALIZER;
    set->samples_by_id = (struct map)MAP_INITIALIZER;
    set->tags = tags ? tag_table_hold(tags) : NULL;
    return set;
}

void result_set_hold(struct result_set *set)
{
    set->references++;
}

static void free_results(struct binding_execution *execution)
{
    struct tag_table *tags = execution->results ? execution->pending->result_set->tags : NULL;
    for (uint32_t i = 0; tags && i < execution->count; i++)
        tag_table_release_key(tags, sample_result_at(execution, i)->id);
    memory_free(execution->results);
    execution->results = NULL;
}

void result_set_release(struct result_set *set)
{
    if (--set->references > 0)
        return;
    for (uint32_t pass = 0; pass < set->schedule->pass_count; pass++) {
        for (struct pending_result *pending = set->passes[pass]; pending; pending = pending->next) {
            for (size_t i = 0; i < pending->executions.count; i++)
                memory_free(pending->executions.items[i]);
            array_finish(&pending->executions);
        }
        for (size_t i = 0; i < set->samples.count; i++)
            array_finish(&set->samples.items[i]->passes[pass].parts);
    }
    array_finish(&set->samples);
    map_finish(&set->samples_by_id, NULL);
    arena_finish(&set->arena);
    tag_table_release(set->tags);
    schedule_release(set->schedule);
    memory_free(set);
}

void result_set_add_reader(struct result_set *set)
{
    set->readers++;
    result_set_hold(set);
}

void result_set_close(struct result_set *set)
{
    if (!set)
        return;
    result_set_lock(set);
    set->closed = true;
    set->readers--;
    for (uint32_t pass = 0; !set->readers && pass < set->schedule->pass_count; pass++) {
        for (struct pending_result *each = set->passes[pass]; each; each = each->next) {
            for (size_t i = 0; i < each->executions.count; i++) {
                if (each->executions.items[i]->is_finished)
                    free_results(each->executions.items[i]);
            }
        }
    }
    result_set_unlock(set);
    result_set_release(set);
}

void result_set_end(struct result_set *set)
{
    set->ended = true;
    for (uint32_t pass = 0; pass < set->schedule->pass_count; pass++) {
        for (struct pending_result *pending = set->passes[pass]; pending; pending = pending->next)
            pending->is_let_go = pending->has_open_tag;
    }
}

bool pending_result_is_culled(const struct pending_result *pending)
{
    return pending->is_secondary && pending->result_set->ended && !pending->primaries &&
           !pending->submits;
}

bool result_set_pass_is_finished(const struct result_set *set, uint32_t pass)
{
    bool has_run = false, has_culled = false;
    for (const struct pending_result *each = set->passes[pass]; each; each = each->next) {
        bool is_unsubmitted = !each->submits && !each->abandoned && !each->is_let_go;
        if (each->in_flight || (is_unsubmitted && !pending_result_is_culled(each)))
            return false;
        has_run |= each->submits > 0;
        has_culled |= is_unsubmitted;
    }
    /* A frame cannot be opened again, so with only secondaries it waits for their primary. */
    return has_run || !has_culled || !set->tags;
}

bool result_set_is_finished(const struct result_set *set)
{
    for (uint32_t pass = 0; pass < set->schedule->pass_count; pass++) {
        if (!result_set_pass_is_finished(set, pass))
            return false;
    }
    return true;
}

struct pending_result *pending_result_create(struct result_set *set, uint32_t pass)
{
    struct pending_result *pending = arena_alloc(&set->arena, sizeof(*pending));
    if (pending) {
        *pending =
            (struct pending_result){.next = set->passes[pass], .result_set = set, .pass = pass};
        set->passes[pass] = pending;
        result_set_hold(set);
    }
    return pending;
}

struct pending_result *result_set_expect(struct result_set *set, uint32_t pass, bool is_secondary)
{
    result_set_lock(set);
    struct pending_result *pending = pending_result_create(set, pass);
    if (pending)
        pending->is_secondary = is_secondary;
    result_set_unlock(set);
    return pending;
}

void pending_result_abandon(struct pending_result *pending)
{
    result_set_lock(pending->result_set);
    pending->abandoned = true;
    result_set_unlock(pending->result_set);
}

void pending_result_count_primary(struct pending_result *pending, int change)
{
    result_set_lock(pending->result_set);
    pending->primaries += (uint32_t)change;
    result_set_unlock(pending->result_set);
}

/* A binding's own pending result stops waiting once it has run, whoever gets the results. */
static void count_redirected_submit(const struct binding_execution *execution, int change)
{
    struct pending_result *source = execution->source;
    if (!source || source == execution->pending)
        return;
    result_set_lock(source->result_set);
    source->submits += (uint64_t)(int64_t)change;
    result_set_unlock(source->result_set);
}

bool binding_execution_register(struct binding_execution *execution)
{
    struct pending_result *pending = execution->pending;
    bool registered = true;
    if (pending) {
        result_set_lock(pending->result_set);
        execution->is_kept = !pending->result_set->closed;
        registered = !execution->is_kept || array_push(&pending->executions, execution);
        if (registered) {
            pending->submits++;
            pending->in_flight += execution->is_kept;
            result_set_hold(pending->result_set);
        }
        result_set_unlock(pending->result_set);
    }
    if (registered)
        count_redirected_submit(execution, 1);
    return registered;
}

void binding_execution_cancel(struct binding_execution *execution)
{
    struct pending_result *pending = execution->pending;
    count_redirected_submit(execution, -1);
    if (pending) {
        result_set_lock(pending->result_set);
        pending->submits--;
        pending->in_flight -= execution->is_kept;
        size_t kept = 0;
        for (size_t i = 0; i < pending->executions.count; i++) {
            if (pending->executions.items[i] != execution)
                pending->executions.items[kept++] = pending->executions.items[i];
        }
        pending->executions.count = kept;
        result_set_unlock(pending->result_set);
    }
    execution->is_kept = false;
    binding_execution_finish(execution);
}

void binding_execution_finish(struct binding_execution *execution)
{
    struct result_set *set = execution->pending ? execution->pending->result_set : NULL;
    if (execution->is_kept && set) {
        result_set_lock(set);
        execution->pending->in_flight--;
        execution->is_finished = true;
        if (!set->readers)
            free_results(execution);
        result_set_unlock(set);
    } else {
        memory_free(execution);
    }
    if (set)
        result_set_release(set);
}
