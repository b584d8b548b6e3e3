#include "layer/worker/shader_tallies.h"

#include <string.h>

#include "common/counters/shader_counters.h"
#include "common/util/hash.h"
#include "layer/shaders/rewrite.h"

struct unread_segment {
    struct unread_segment *earlier;
    struct event *event;
    uint64_t *values;
};

/* What one shader has done in this execution. */
struct shader_tally {
    struct shader_tally *next;
    struct stage_shader *shader;
    struct unread_segment *latest;
    struct shader_counts counts;
    uint64_t executions[];
};

static struct shader_tally *tally_of(struct shader_tallies *tallies, struct stage_shader *shader)
{
    if (shader->tally)
        return shader->tally;
    size_t size = sizeof(struct shader_tally) + shader->plan->execution_count * sizeof(uint64_t);
    struct shader_tally *tally = arena_alloc(&tallies->arena, size);
    if (!tally || !array_push(&tallies->totals, (struct shader_counts){0}))
        return NULL;
    memset(tally, 0, size);
    tally->next = tallies->newest;
    tally->shader = shader;
    tally->counts = (struct shader_counts){
        .stage_object = shader->id,
        .flags = shader->remarks,
        .execution_count = shader->plan->execution_count,
        .executions = tally->executions,
    };
    return tallies->newest = shader->tally = tally;
}

static void lose_counts(struct event *segment, uint32_t why)
{
    if (segment->segment.hardware == shader_counter_set())
        segment->segment.hardware = NULL;
    segment->flags |= why;
}

static void lose_unread(struct shader_tally *tally, uint32_t why)
{
    for (; tally->latest; tally->latest = tally->latest->earlier) {
        lose_counts(tally->latest->event, why);
        tally->counts.flags |= why;
    }
}

static void add_unread(struct shader_tallies *tallies, struct stage_shader *shader,
                       struct event *segment, uint64_t *values)
{
    struct shader_tally *tally = tally_of(tallies, shader);
    struct unread_segment *unread = tally ? arena_alloc(&tallies->arena, sizeof(*unread)) : NULL;
    segment->flags |= shader->remarks;
    if (!unread) {
        tallies->why_lost |= SCOPE_DROPPED;
        lose_counts(segment, SCOPE_DROPPED);
        return;
    }
    *unread = (struct unread_segment){tally->latest, segment, values};
    tally->latest = unread;
}

void shader_tallies_add_segment(struct shader_tallies *tallies, const struct shader_set *set,
                                struct event *segment, uint64_t *values)
{
    for (uint32_t part = 0; part < set->count; part++) {
        for (uint32_t i = 0; shader_set_counts(set, part) && i < set->parts[part]->count; i++)
            add_unread(tallies, set->parts[part]->shaders[i], segment, values);
    }
}

void shader_tallies_add_read(struct shader_tallies *tallies, struct stage_shader *shader,
                             const uint64_t *values, uint32_t why_lost)
{
    struct shader_tally *tally = shader->tally;
    if (!tally || !tally->latest)
        return;
    why_lost |= tallies->why_lost | (shader->is_mixed ? SCOPE_SHARED_SHADER : 0);
    if (why_lost) {
        lose_unread(tally, why_lost);
        return;
    }
    uint64_t amounts[SHADER_AMOUNT_COUNT] = {0};
    counting_plan_read(shader->plan, values, tally->executions, amounts);
    for (size_t i = 0; i < SHADER_AMOUNT_COUNT; i++)
        tally->counts.amounts[i] += amounts[i];

    struct unread_segment *last = tally->latest;
    if (last->values)
        shader_counters_add(last->values, shader_stage_of(shader->stage), amounts);
    /* An odd number has no multiple below 2^64 that is 0, so only all the segments cancel. */
    uint64_t share = hash_pair(++tallies->reads, shader->id) | 1;
    for (struct unread_segment *other = last->earlier; other; other = other->earlier) {
        other->event->segment.shader_balance += share;
        last->event->segment.shader_balance -= share;
    }
    tally->latest = NULL;
}

void shader_tallies_begin(struct shader_tallies *tallies, const struct recording *layer_recording)
{
    for (size_t i = 0; i < layer_recording->counted_shaders.count; i++) {
        const struct counted_shader *counted = &layer_recording->counted_shaders.items[i];
        counted->shader->is_mixed = counted->is_mixed;
    }
    arena_clear(&tallies->arena);
    tallies->totals.count = 0;
    tallies->why_lost = 0;
}

void shader_tallies_end(struct shader_tallies *tallies, struct record *record, uint32_t why_unread)
{
    for (size_t i = tallies->totals.count; i-- > 0; tallies->newest = tallies->newest->next) {
        struct shader_tally *tally = tallies->newest;
        lose_unread(tally, why_unread);
        tally->counts.flags |= tallies->why_lost;
        tally->shader->tally = NULL;
        tallies->totals.items[i] = tally->counts;
    }
    record->shaders = tallies->totals.items;
    record->shader_count = tallies->totals.count;
}

void shader_tallies_finish(struct shader_tallies *tallies)
{
    arena_finish(&tallies->arena);
    array_finish(&tallies->totals);
}
