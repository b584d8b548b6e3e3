#include "cli/analysis/memory/usage.h"

#include <stdlib.h>

#include <vulkan/vulkan_core.h>

#include "cli/analysis/memory/reader.h"
#include "cli/support/units.h"

/* An allocation begins or ends. */
struct memory_step {
    uint64_t time_ns;
    uint32_t allocation; /* its index */
    bool is_free;
};

struct memory_level {
    uint64_t bytes, allocations;
};

struct resource_pass {
    struct memory_usage *usage;
    const struct allocations *allocations;
    const struct memory_periods *periods;
    struct range_set occupied[MEMORY_TOTAL_COUNT];
    struct growth_search growth;
};

/* Fills `totals` with those that an allocation counts in, and returns how many there are. */
static size_t totals_of(const struct allocation *allocation, size_t totals[2])
{
    bool is_imported = allocation->flags & MEMORY_FLAG_IMPORTED;
    totals[0] = is_imported ? MEMORY_TOTAL_IMPORTED : MEMORY_TOTAL_ALL;
    totals[1] = allocation->heap;
    return is_imported ? 1 : 2;
}

static int compare_steps(const void *one, const void *other)
{
    const struct memory_step *a = one, *b = other;
    if (a->time_ns != b->time_ns)
        return a->time_ns > b->time_ns ? 1 : -1;
    return b->is_free - a->is_free;
}

static void take_step(struct memory_level *levels, const struct allocation *allocation,
                      bool is_free)
{
    size_t totals[2];
    for (size_t i = totals_of(allocation, totals); i-- > 0;) {
        levels[totals[i]].bytes += is_free ? -allocation->size : allocation->size;
        levels[totals[i]].allocations += is_free ? UINT64_MAX : 1;
    }
}

/* Compares the peaks with the levels at the start of `rest`, which is what is left of a period. */
static void update_peaks(struct memory_peak *peaks, const struct memory_level *levels,
                         struct memory_period rest)
{
    for (size_t i = 0; i < MEMORY_TOTAL_COUNT; i++) {
        struct memory_peak *peak = &peaks[i];
        if (levels[i].bytes > peak->bytes)
            *peak = (struct memory_peak){
                .bytes = levels[i].bytes, .allocations = levels[i].allocations, .time = rest};
        else if (levels[i].bytes < peak->bytes && peak->time.to_ns >= rest.from_ns)
            peak->time.to_ns = rest.from_ns - 1;
    }
}

/* The history ends with the last frame, or with the last allocation of the periods if later. */
static void start_history(struct memory_history *history, const struct allocations *allocations,
                          const struct memory_periods *periods)
{
    if (periods->list.count == 0)
        return;
    uint64_t limit_ns = periods->list.items[periods->list.count - 1].to_ns;
    uint64_t to_ns = periods->last_ns < limit_ns ? periods->last_ns : limit_ns;
    for (size_t i = 0; i < allocations->list.count; i++) {
        uint64_t made_ns = allocations->list.items[i].life.from_ns;
        to_ns = made_ns > to_ns && made_ns <= limit_ns ? made_ns : to_ns;
    }
    history->from_ns = periods->list.items[0].from_ns;
    history->slot_ns =
        (to_ns > history->from_ns ? to_ns - history->from_ns : 0) / MEMORY_HISTORY_SLOTS + 1;
    history->frame_end_count = periods->checkpoint_count;
    memcpy(history->frame_ends, periods->checkpoints, sizeof(history->frame_ends));
}

/* Notes that the levels held for this time. */
static void add_to_history(struct memory_history *history, const struct memory_level *levels,
                           struct memory_period time)
{
    uint64_t last = (time.to_ns - history->from_ns) / history->slot_ns;
    for (uint64_t slot = (time.from_ns - history->from_ns) / history->slot_ns;
         slot <= last && slot < MEMORY_HISTORY_SLOTS; slot++) {
        history->is_known[slot] = true;
        for (size_t i = 0; i < MEMORY_TOTAL_COUNT; i++) {
            if (levels[i].bytes > history->bytes[slot][i])
                history->bytes[slot][i] = levels[i].bytes;
        }
    }
}

static bool follow_levels(struct memory_usage *usage, const struct allocations *allocations,
                          const struct memory_periods *periods)
{
    const struct allocation *list = allocations->list.items;
    struct memory_step *steps = memory_alloc(2 * allocations->list.count, sizeof(*steps)),
                       *end = steps;
    if (!steps)
        return false;
    for (uint32_t i = 0; i < allocations->list.count; i++) {
        *end++ = (struct memory_step){list[i].life.from_ns, i, false};
        if (list[i].life.to_ns != MEMORY_NO_END)
            *end++ = (struct memory_step){list[i].life.to_ns + 1, i, true};
    }
    qsort(steps, (size_t)(end - steps), sizeof(*steps), compare_steps);

    struct memory_level levels[MEMORY_TOTAL_COUNT] = {{0}};
    const struct memory_step *step = steps;
    struct memory_peak *peaks = usage->peaks;
    start_history(&usage->history, allocations, periods);
    for (size_t i = 0; i < periods->list.count; i++) {
        struct memory_period rest = periods->list.items[i];
        for (; step < end && step->time_ns <= rest.from_ns; step++)
            take_step(levels, &list[step->allocation], step->is_free);
        update_peaks(peaks, levels, rest);
        for (; step < end && step->time_ns <= rest.to_ns; step++) {
            if (step->time_ns > rest.from_ns)
                add_to_history(&usage->history, levels,
                               (struct memory_period){rest.from_ns, step->time_ns - 1});
            take_step(levels, &list[step->allocation], step->is_free);
            rest.from_ns = step->time_ns;
            update_peaks(peaks, levels, rest);
        }
        add_to_history(&usage->history, levels, rest);
    }
    memory_free(steps);
    return true;
}

static bool look_alike(const struct large_resource *one, const struct large_resource *other)
{
    const struct memory_object *a = &one->object, *b = &other->object;
    return one->bytes == other->bytes && one->heap == other->heap &&
           one->is_imported == other->is_imported && a->type == b->type && a->usage == b->usage &&
           a->format == b->format && memcmp(a->extent, b->extent, sizeof(a->extent)) == 0 &&
           a->levels == b->levels && a->layers == b->layers && a->samples == b->samples &&
           strcmp(a->name ? a->name : "", b->name ? b->name : "") == 0;
}

/* Among resources of one size the first stay, so one that is listed has never been left out. */
static bool rank_resource(struct memory_usage *usage, struct large_resource resource)
{
    struct large_resource *largest = usage->largest;
    size_t place = 0;
    for (; place < usage->largest_count && largest[place].bytes >= resource.bytes; place++) {
        if (look_alike(&largest[place], &resource)) {
            largest[place].count++;
            return true;
        }
    }
    if (place == MEMORY_LARGEST_MAX)
        return true;
    if (resource.object.name) {
        resource.object.name = memory_copy_text(resource.object.name);
        if (!resource.object.name)
            return false;
    }
    if (usage->largest_count == MEMORY_LARGEST_MAX)
        memory_free(largest[--usage->largest_count].object.name);
    memmove(largest + place + 1, largest + place,
            (usage->largest_count++ - place) * sizeof(*largest));
    largest[place] = resource;
    return true;
}

static bool add_allocation(struct resource_pass *pass, const struct memory_object *object)
{
    const struct allocation *allocation = allocations_find(pass->allocations, object->id);
    if (!allocation)
        return true;
    size_t totals[2];
    for (size_t i = totals_of(allocation, totals); i-- > 0;) {
        struct memory_peak *peak = &pass->usage->peaks[totals[i]];
        if (allocation->flags & MEMORY_FLAG_SPARSE &&
            memory_period_meets(allocation->life, peak->time))
            peak->sparse_bytes += allocation->size;
    }
    const struct placement whole = {allocation, 0, allocation->size, allocation->life};
    return growth_search_add(&pass->growth, object, &whole, 1);
}

static bool add_object(void *context, const struct memory_object *object)
{
    struct resource_pass *pass = context;
    if (object->type == CAPTURE_OBJECT_MEMORY)
        return add_allocation(pass, object);
    struct placement placements[MEMORY_PLANES_MAX];
    size_t count = allocations_place(pass->allocations, object, placements);
    if (count == 0 || !memory_periods_meet(pass->periods, placements->time))
        return true;
    for (const struct placement *placement = placements; placement < placements + count;
         placement++) {
        size_t totals[2];
        for (size_t i = totals_of(placement->allocation, totals); i-- > 0;) {
            if (memory_period_meets(placement->time, pass->usage->peaks[totals[i]].time) &&
                !range_set_add(&pass->occupied[totals[i]], placement))
                return false;
        }
    }
    const struct large_resource resource = {
        .object = *object,
        .bytes = memory_bound_bytes(object),
        .count = 1,
        .heap = placements->allocation->heap,
        .is_imported = placements->allocation->flags & MEMORY_FLAG_IMPORTED,
    };
    return rank_resource(pass->usage, resource) &&
           growth_search_add(&pass->growth, object, placements, count);
}

static bool fill(struct memory_usage *usage, const struct capture_file *file,
                 const struct allocations *allocations, const struct memory_periods *periods)
{
    usage->start_ns = file->info.start_ns;
    usage->is_software = file->info.device_type == VK_PHYSICAL_DEVICE_TYPE_CPU;
    usage->heaps = allocations->heaps;
    memcpy(usage->budgets, allocations->budgets, sizeof(usage->budgets));
    struct resource_pass pass = {
        .usage = usage, .allocations = allocations, .periods = periods, .growth.periods = periods};
    bool ok = follow_levels(usage, allocations, periods) &&
              memory_read(file, &(struct memory_visitor){.object = add_object, .context = &pass}) &&
              growth_search_close(&pass.growth, &usage->growth, &usage->arena);
    for (size_t i = 0; i < MEMORY_TOTAL_COUNT; i++) {
        usage->peaks[i].occupied_bytes = range_set_bytes(&pass.occupied[i]);
        range_set_finish(&pass.occupied[i]);
    }
    growth_search_finish(&pass.growth);
    return ok;
}

bool memory_usage_read(struct memory_usage **usage, const struct capture_file *file,
                       struct memory_periods *periods)
{
    *usage = NULL;
    struct allocations allocations;
    bool ok = allocations_read(&allocations, file, periods);
    if (ok && allocations.heaps.count > 0) {
        memory_periods_remove_losses(periods, &allocations.heaps.losses);
        *usage = memory_alloc(1, sizeof(**usage));
        ok = *usage && fill(*usage, file, &allocations, periods);
        if (ok)
            (*usage)->has_figures = periods->list.count > 0;
    }
    allocations_finish(&allocations);
    return ok;
}

void memory_usage_destroy(struct memory_usage *usage)
{
    if (!usage)
        return;
    for (size_t i = 0; i < usage->largest_count; i++)
        memory_free(usage->largest[i].object.name);
    arena_finish(&usage->arena);
    memory_free(usage);
}

void memory_losses_explain(struct text *text, const struct memory_losses *losses, uint64_t start_ns)
{
    if (losses->forgotten > 0)
        text_format(text,
                    "Memory is followed from %s into the run: the layer had no room for %s of the "
                    "allocations and resources that ended before the first submit.%s",
                    units_time((double)(losses->forgotten_ns - start_ns)).text,
                    units_count((double)losses->forgotten).text, losses->stopped_ns ? " " : "");
    if (losses->stopped_ns)
        text_format(
            text, "Memory is followed only until %s into the run, when the layer ran out of room.",
            units_time((double)(losses->stopped_ns - start_ns)).text);
}
