#include "cli/analysis/memory/allocations.h"

#include <stdlib.h>

#include "cli/analysis/memory/reader.h"

struct allocation_pass {
    struct allocations *allocations;
    const struct memory_periods *periods;
};

static bool add_allocation(void *context, const struct memory_object *object)
{
    const struct allocation_pass *pass = context;
    const struct allocation allocation = {
        .id = object->id,
        .size = object->size,
        .life = memory_life_of(object),
        .properties = object->properties,
        .heap = (uint8_t)object->heap,
        .flags = (uint8_t)object->flags,
    };
    return object->heap >= MEMORY_HEAPS_MAX || array_push(&pass->allocations->list, allocation);
}

static bool add_budget(void *context, const struct budget_sample *sample)
{
    const struct allocation_pass *pass = context;
    if (!memory_periods_meet(pass->periods,
                             (struct memory_period){sample->time_ns, sample->time_ns}))
        return true;
    for (uint32_t i = 0; i < sample->count; i++) {
        const struct heap_budget *now = &sample->heaps[i];
        struct heap_budget *best = &pass->allocations->budgets[i];
        if (now->allocated > best->allocated ||
            (now->allocated == best->allocated && now->usage >= best->usage))
            *best = *now;
    }
    return true;
}

static int compare_ids(const void *one, const void *other)
{
    const struct allocation *a = one, *b = other;
    return (a->id > b->id) - (a->id < b->id);
}

bool allocations_read(struct allocations *allocations, const struct capture_file *file,
                      const struct memory_periods *periods)
{
    *allocations = (struct allocations){0};
    const struct memory_visitor visitor = {
        .only_allocations = true,
        .object = add_allocation,
        .budget = add_budget,
        .heaps = &allocations->heaps,
        .context = &(struct allocation_pass){allocations, periods},
    };
    if (!memory_read(file, &visitor))
        return false;
    if (allocations->list.count > 0)
        qsort(allocations->list.items, allocations->list.count, sizeof(struct allocation),
              compare_ids);
    return true;
}

void allocations_finish(struct allocations *allocations)
{
    array_finish(&allocations->list);
}

const struct allocation *allocations_find(const struct allocations *allocations, uint64_t id)
{
    if (allocations->list.count == 0)
        return NULL;
    return bsearch(&(struct allocation){.id = id}, allocations->list.items, allocations->list.count,
                   sizeof(struct allocation), compare_ids);
}

size_t allocations_place(const struct allocations *allocations,
                         const struct memory_object *resource,
                         struct placement placements[MEMORY_PLANES_MAX])
{
    size_t count = 0;
    uint64_t last_ns = memory_life_of(resource).to_ns;
    for (uint32_t i = 0; i < resource->binding_count; i++) {
        const struct memory_binding *binding = &resource->bindings[i];
        const struct allocation *allocation = allocations_find(allocations, binding->memory);
        if (!allocation || binding->offset >= allocation->size)
            continue;
        uint64_t room = allocation->size - binding->offset;
        placements[count++] = (struct placement){
            .allocation = allocation,
            .begin = binding->offset,
            .end = binding->offset + (binding->size < room ? binding->size : room),
            .time = {resource->bound_ns,
                     last_ns < allocation->life.to_ns ? last_ns : allocation->life.to_ns},
        };
    }
    return count;
}
