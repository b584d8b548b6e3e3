#include "layer/api/schedule.h"

#include "common/counters/values.h"
#include "common/util/memory.h"

/* Takes the hardware slots from `hardware`, and returns where those of the next pass begin. */
static struct hardware_slot *init_layout(struct sum_layout *layout, const struct catalog *catalog,
                                         const struct plan_pass *pass,
                                         struct hardware_slot *hardware)
{
    *layout = (struct sum_layout){.hardware = hardware};
    for (uint32_t slot = 0; slot < pass->count; slot++) {
        uint32_t index = pass->counters[slot];
        enum counter_source source = catalog_at(catalog, index)->definition.source;
        if (index < BUILTIN_COUNT)
            layout->builtins |= BUILTIN_BIT(index);
        else if (source == SOURCE_HARDWARE || source == SOURCE_SHADER)
            hardware[layout->hardware_count++] = hardware_slot_of(catalog_at(catalog, index));
    }
    return hardware + layout->hardware_count;
}

static void list_entries(struct schedule *schedule, const struct catalog *catalog)
{
    for (uint32_t position = 0, count = 0; count < schedule->plan->entry_count; position++) {
        uint32_t index = catalog_in_public_order(catalog, position)->index;
        const struct plan_entry *entry = plan_find(schedule->plan, index);
        if (entry)
            schedule->entries[count++] = entry;
    }
}

struct schedule *schedule_create(struct selection *selection, enum plan_strategy strategy)
{
    struct plan *plan = plan_create(selection, strategy);
    if (!plan)
        return NULL;
    size_t size = sizeof(struct schedule) + plan->entry_count * sizeof(struct plan_entry *);
    for (uint32_t pass = 0; pass < plan->pass_count; pass++)
        size += sizeof(struct sum_layout) + plan->passes[pass].count * sizeof(struct hardware_slot);
    struct schedule *schedule = memory_alloc(1, size);
    if (!schedule) {
        plan_destroy(plan);
        return NULL;
    }
    schedule->references = 1;
    schedule->plan = plan;
    schedule->pass_count = plan->pass_count;
    schedule->entries = (const struct plan_entry **)&schedule->layouts[plan->pass_count];
    list_entries(schedule, selection_catalog(selection));
    struct hardware_slot *hardware = (struct hardware_slot *)&schedule->entries[plan->entry_count];
    for (uint32_t pass = 0; pass < plan->pass_count; pass++) {
        hardware = init_layout(&schedule->layouts[pass], selection_catalog(selection),
                               &plan->passes[pass], hardware);
    }
    return schedule;
}

struct schedule *schedule_hold(struct schedule *schedule)
{
    schedule->references++;
    return schedule;
}

void schedule_release(struct schedule *schedule)
{
    if (schedule && --schedule->references == 0) {
        plan_destroy(schedule->plan);
        memory_free(schedule);
    }
}
