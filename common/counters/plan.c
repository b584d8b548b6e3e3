/*
 * Counters whose source is limited, that is hardware counters, are packed into passes. The other
 * counters take no room, so every pass that the strategy allows collects them. Each frame then has
 * its time and its statistics, and a formula finds them in the same pass as any hardware counter.
 *
 * Shader counters have the last pass to themselves under every strategy, because a rewritten shader
 * would falsify every other measurement.
 */
#include "common/counters/plan.h"

#include <stdlib.h>

#include "common/counters/packing.h"
#include "common/counters/source.h"

/* The inputs of one enabled counter, sorted by whether they take room in a pass. */
struct entry_inputs {
    struct plan_entry *entry;
    counter_set limited;
    counter_set unlimited;
    bool must_split; /* `limited` does not fit into one pass */
};

struct scheduler {
    const struct catalog *catalog;
    enum plan_strategy strategy;
    struct plan *plan;
    struct packing packing;
    struct entry_inputs *entry_inputs; /* one for each entry */
    counter_set time; /* under PLAN_TIME_APART, the counters that get pass 0 to themselves */
    counter_set shaders;
};

static bool needs_query(const struct scheduler *scheduler, uint32_t counter)
{
    return source_of(catalog_at(scheduler->catalog, counter))->request != NULL;
}

static bool is_kept_apart(const struct scheduler *scheduler, uint32_t counter)
{
    return scheduler->strategy == PLAN_TIME_APART &&
           catalog_at(scheduler->catalog, counter)->definition.source == SOURCE_TIMESTAMPS;
}

static bool is_from_shaders(const struct scheduler *scheduler, uint32_t counter)
{
    return catalog_at(scheduler->catalog, counter)->definition.source == SOURCE_SHADER;
}

static bool classify_inputs(struct scheduler *scheduler, struct entry_inputs *inputs,
                            uint32_t index)
{
    const struct formula *formula = catalog_at(scheduler->catalog, index)->formula;
    struct plan_entry *entry = inputs->entry;
    entry->counter = index;
    entry->input_count = formula ? formula->input_count : 1;
    entry->inputs = memory_alloc(entry->input_count, sizeof(*entry->inputs));
    if (!entry->inputs)
        return false;

    for (uint32_t i = 0; i < entry->input_count; i++) {
        uint32_t input = formula ? formula->inputs[i] : index;
        entry->inputs[i] = (struct plan_input){input, PLAN_ANY, PLAN_ANY};
        if (!needs_query(scheduler, input))
            continue;
        counter_set *set = &inputs->unlimited;
        if (is_kept_apart(scheduler, input))
            set = &scheduler->time;
        else if (is_from_shaders(scheduler, input))
            set = &scheduler->shaders;
        else if (source_of(catalog_at(scheduler->catalog, input))->is_limited)
            set = &inputs->limited;
        if (!counter_set_add(set, input))
            return false;
    }
    inputs->must_split = !packing_fits_alone(&scheduler->packing, &inputs->limited);
    return true;
}

/* Chooses a pass for each input. The slots come later, because adding counters shifts them. */
static bool place_inputs(struct scheduler *scheduler, const struct entry_inputs *inputs)
{
    struct plan_entry *entry = inputs->entry;
    uint32_t pass = COUNTER_NONE;
    if (!inputs->must_split && inputs->limited.count + inputs->unlimited.count > 0) {
        pass = packing_place(&scheduler->packing, &inputs->limited);
        if (pass == COUNTER_NONE)
            return false;
    }
    for (size_t i = 0; inputs->must_split && i < inputs->limited.count; i++) {
        const counter_set one = {.items = &inputs->limited.items[i], .count = 1};
        pass = packing_place(&scheduler->packing, &one);
        if (pass == COUNTER_NONE)
            return false;
        for (uint32_t j = 0; j < entry->input_count; j++) {
            if (entry->inputs[j].counter == one.items[0])
                entry->inputs[j].pass = pass;
        }
    }
    for (uint32_t i = 0; i < entry->input_count; i++) {
        struct plan_input *input = &entry->inputs[i];
        if (input->pass == PLAN_ANY && needs_query(scheduler, input->counter))
            input->pass = is_kept_apart(scheduler, input->counter) ? 0 : pass;
    }
    return true;
}

/* Adds counters without limits to every open pass. */
static bool add_to_open_passes(struct packing *packing, const counter_set *counters)
{
    for (size_t pass = packing->first_open; pass < packing->passes.count; pass++) {
        if (!counter_set_add_all(&packing->passes.items[pass], counters))
            return false;
    }
    return true;
}

static void close_passes(struct packing *packing)
{
    packing->first_open = (uint32_t)packing->passes.count;
}

static bool schedule_one_each(struct scheduler *scheduler)
{
    for (uint32_t i = 0; i < scheduler->plan->entry_count; i++) {
        const struct entry_inputs *inputs = &scheduler->entry_inputs[i];
        if (!place_inputs(scheduler, inputs) ||
            !add_to_open_passes(&scheduler->packing, &inputs->unlimited))
            return false;
        close_passes(&scheduler->packing);
    }
    return true;
}

/* Large sets go first, while there is room. Sets that must be split fill the remaining space. */
static int compare_entry_inputs(const void *left, const void *right)
{
    const struct entry_inputs *a = left;
    const struct entry_inputs *b = right;
    if (a->must_split != b->must_split)
        return a->must_split ? 1 : -1;
    if (a->limited.count != b->limited.count)
        return a->limited.count > b->limited.count ? -1 : 1;
    return a->entry->counter < b->entry->counter ? -1 : 1;
}

static bool schedule_together(struct scheduler *scheduler)
{
    uint32_t count = scheduler->plan->entry_count;
    if (scheduler->time.count && packing_place(&scheduler->packing, &scheduler->time) != 0)
        return false;
    close_passes(&scheduler->packing);

    qsort(scheduler->entry_inputs, count, sizeof(*scheduler->entry_inputs), compare_entry_inputs);
    counter_set unlimited = {0};
    bool placed = true;
    for (uint32_t i = 0; placed && i < count; i++) {
        placed = place_inputs(scheduler, &scheduler->entry_inputs[i]) &&
                 counter_set_add_all(&unlimited, &scheduler->entry_inputs[i].unlimited);
    }
    placed = placed && add_to_open_passes(&scheduler->packing, &unlimited);
    array_finish(&unlimited);
    return placed;
}

static bool schedule_shaders(struct scheduler *scheduler)
{
    if (scheduler->shaders.count == 0)
        return true;
    close_passes(&scheduler->packing);
    uint32_t pass = packing_place(&scheduler->packing, &scheduler->shaders);
    for (uint32_t i = 0; i < scheduler->plan->entry_count; i++) {
        const struct plan_entry *entry = &scheduler->plan->entries[i];
        for (uint32_t j = 0; j < entry->input_count; j++) {
            if (is_from_shaders(scheduler, entry->inputs[j].counter))
                entry->inputs[j].pass = pass;
        }
    }
    return pass != COUNTER_NONE;
}

static bool fill_queries(const struct catalog *catalog, struct plan_pass *pass)
{
    pass->families = memory_alloc(catalog_family_count(catalog), sizeof(*pass->families));
    if (!pass->families)
        return false;
    for (uint32_t family = 0; family < catalog_family_count(catalog); family++) {
        struct pass_queries *queries = &pass->families[family];
        queries->hardware = memory_alloc(pass->count, 2 * sizeof(uint32_t));
        if (!queries->hardware)
            return false;
        queries->hardware_indices = queries->hardware + pass->count;
        for (uint32_t slot = 0; slot < pass->count; slot++) {
            const struct counter *counter = catalog_at(catalog, pass->counters[slot]);
            if (counter->definition.families >> family & 1)
                source_of(counter)->request(counter, family, queries);
        }
    }
    return true;
}

static bool take_passes(struct scheduler *scheduler)
{
    struct plan *plan = scheduler->plan;
    struct packing *packing = &scheduler->packing;
    /* Counters that need no query still need the work to run once. */
    if (plan->entry_count && !packing->passes.count &&
        !array_push(&packing->passes, (counter_set){0}))
        return false;
    plan->passes = memory_alloc(packing->passes.count, sizeof(*plan->passes));
    if (!plan->passes)
        return false;
    plan->pass_count = (uint32_t)packing->passes.count;
    for (uint32_t i = 0; i < plan->pass_count; i++) {
        plan->passes[i].count = (uint32_t)packing->passes.items[i].count;
        plan->passes[i].counters = packing->passes.items[i].items;
        packing->passes.items[i] = (counter_set){0};
        if (!fill_queries(scheduler->catalog, &plan->passes[i]))
            return false;
    }
    return true;
}

static void find_slots(const struct plan *plan, struct plan_entry *entry)
{
    uint32_t first = PLAN_ANY;
    for (uint32_t i = 0; i < entry->input_count; i++) {
        struct plan_input *input = &entry->inputs[i];
        if (input->pass == PLAN_ANY)
            continue;
        const struct plan_pass *pass = &plan->passes[input->pass];
        input->slot = counter_position(pass->counters, pass->count, input->counter);
        first = input->pass < first ? input->pass : first;
        entry->pass = input->pass > entry->pass ? input->pass : entry->pass;
    }
    entry->spans_passes = first < entry->pass;
}

static bool schedule(struct scheduler *scheduler, const struct selection *selection)
{
    struct plan *plan = scheduler->plan;
    uint32_t count = selection_count(selection);
    plan->family_count = catalog_family_count(scheduler->catalog);
    plan->entries = memory_alloc(count, sizeof(*plan->entries));
    scheduler->entry_inputs = memory_alloc(count, sizeof(*scheduler->entry_inputs));
    if (!plan->entries || !scheduler->entry_inputs)
        return false;
    plan->entry_count = count;

    for (uint32_t i = 0, from = 0; i < count; from = plan->entries[i++].counter + 1) {
        scheduler->entry_inputs[i].entry = &plan->entries[i];
        if (!classify_inputs(scheduler, &scheduler->entry_inputs[i],
                             selection_next(selection, from)))
            return false;
    }
    bool placed = scheduler->strategy == PLAN_ONE_EACH ? schedule_one_each(scheduler)
                                                       : schedule_together(scheduler);
    if (!placed || !schedule_shaders(scheduler) || !take_passes(scheduler))
        return false;
    for (uint32_t i = 0; i < count; i++)
        find_slots(plan, &plan->entries[i]);
    return true;
}

struct plan *plan_create(const struct selection *selection, enum plan_strategy strategy)
{
    struct plan *plan = memory_alloc(1, sizeof(*plan));
    if (!plan)
        return NULL;
    struct scheduler scheduler = {
        .catalog = selection_catalog(selection), .strategy = strategy, .plan = plan};
    bool ok =
        packing_init(&scheduler.packing, scheduler.catalog) && schedule(&scheduler, selection);

    for (uint32_t i = 0; scheduler.entry_inputs && i < plan->entry_count; i++) {
        array_finish(&scheduler.entry_inputs[i].limited);
        array_finish(&scheduler.entry_inputs[i].unlimited);
    }
    memory_free(scheduler.entry_inputs);
    array_finish(&scheduler.time);
    array_finish(&scheduler.shaders);
    packing_finish(&scheduler.packing);
    if (!ok) {
        plan_destroy(plan);
        return NULL;
    }
    return plan;
}

void plan_destroy(struct plan *plan)
{
    if (!plan)
        return;
    for (uint32_t i = 0; i < plan->pass_count; i++) {
        struct plan_pass *pass = &plan->passes[i];
        for (uint32_t family = 0; pass->families && family < plan->family_count; family++)
            memory_free(pass->families[family].hardware);
        memory_free(pass->families);
        memory_free(pass->counters);
    }
    for (uint32_t i = 0; i < plan->entry_count; i++)
        memory_free(plan->entries[i].inputs);
    memory_free(plan->passes);
    memory_free(plan->entries);
    memory_free(plan);
}

const struct pass_queries *plan_queries(const struct plan *plan, uint32_t pass, uint32_t family)
{
    static const struct pass_queries nothing;
    if (pass >= plan->pass_count || family >= plan->family_count)
        return &nothing;
    return &plan->passes[pass].families[family];
}

static int compare_to_entry(const void *counter, const void *entry)
{
    uint32_t wanted = *(const uint32_t *)counter;
    uint32_t found = ((const struct plan_entry *)entry)->counter;
    return (wanted > found) - (wanted < found);
}

const struct plan_entry *plan_find(const struct plan *plan, uint32_t counter)
{
    return bsearch(&counter, plan->entries, plan->entry_count, sizeof(*plan->entries),
                   compare_to_entry);
}

bool plan_collects(const struct plan *plan, uint32_t counter)
{
    for (uint32_t i = 0; i < plan->pass_count; i++) {
        const struct plan_pass *pass = &plan->passes[i];
        if (counter_position(pass->counters, pass->count, counter) != COUNTER_NONE)
            return true;
    }
    return false;
}
