#include "common/counters/catalog_private.h"

#include <string.h>

#include "common/counters/shipped.h"

/* Limits the memory that the formulas in a capture can make the reader allocate. */
#define CATALOG_STEPS_MAX (1 << 20)

/* A derived counter is offered on the queue families that offer all of its inputs. */
static void inherit_from_inputs(const struct catalog *catalog, struct counter *counter)
{
    counter->definition.families = catalog->all_families;
    for (uint32_t i = 0; i < counter->formula->input_count; i++) {
        const struct counter *input = catalog_counter(catalog, counter->formula->inputs[i]);
        counter->definition.families &= input->definition.families;
        counter->definition.flags |= input->definition.flags;
    }
}

static struct catalog_entry *entry_create(const struct counter_definition *definition)
{
    struct counter_definition copy = *definition;
    const char **texts[] = {&copy.name, &copy.driver_name, &copy.category, &copy.description,
                            &copy.formula};
    size_t size = sizeof(struct catalog_entry);
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++)
        size += strlen(*texts[i]) + 1;
    struct catalog_entry *entry = memory_alloc(1, size);
    if (!entry)
        return NULL;

    char *next = entry->texts;
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++) {
        size_t text_size = strlen(*texts[i]) + 1;
        *texts[i] = memcpy(next, *texts[i], text_size);
        next += text_size;
    }
    entry->counter.definition = copy;
    return entry;
}

static bool make_room(struct catalog *catalog, size_t count)
{
    return count <= catalog->capacity || memory_grow(&catalog->entries, &catalog->capacity, count,
                                                     sizeof(struct catalog_entry *));
}

struct counter *catalog_append(struct catalog *catalog, const struct counter_definition *definition,
                               struct formula *formula, struct counter_error *error)
{
    size_t steps = catalog->formula_steps + (formula ? formula->step_count : 0);
    if (catalog->count == catalog->count_max || steps > CATALOG_STEPS_MAX) {
        counter_fail(error, COUNTER_INVALID, "more than %u counters, or %d steps in all formulas",
                     catalog->count_max, CATALOG_STEPS_MAX);
        formula_destroy(formula);
        return NULL;
    }
    struct catalog_entry *entry = entry_create(definition);
    uint32_t hash = (uint32_t)counter_name_hash(0, definition->name);
    if (!entry || !hash_index_add(&catalog->by_name, hash, catalog_count(catalog)) ||
        !make_room(catalog, catalog->count + 1)) {
        counter_fail_memory(error);
        memory_free(entry);
        formula_destroy(formula);
        return NULL;
    }

    catalog->formula_steps = steps;
    entry->counter.index = catalog_count(catalog);
    entry->counter.sum_slot = COUNTER_NONE;
    entry->counter.formula = formula;
    if (formula)
        inherit_from_inputs(catalog, &entry->counter);
    catalog->entries[entry->counter.index] = entry;
    catalog->count++;
    return &entry->counter;
}

void catalog_truncate(struct catalog *catalog, uint32_t count)
{
    while (catalog->count > count) {
        struct catalog_entry *entry = catalog->entries[--catalog->count];
        if (entry->counter.formula)
            catalog->formula_steps -= entry->counter.formula->step_count;
        formula_destroy(entry->counter.formula);
        memory_free(entry->counter.family_indices);
        memory_free(entry);
    }
}

bool catalog_resolve(void *context, const char *name, struct formula_operand *operand,
                     struct counter_error *error)
{
    const struct catalog *catalog = context;
    const struct counter *counter = catalog_lookup(catalog, name);
    if (!counter) {
        struct name_hint hint = {.wanted = name};
        for (enum formula_fact fact = 0; fact < FACT_COUNT; fact++)
            name_hint_consider(&hint, formula_fact_name(fact));
        return catalog_fail_unknown(catalog, &hint, error);
    }
    *operand = (struct formula_operand){counter->index, counter->formula};
    return true;
}

static struct counter *compile_and_append(struct catalog *catalog,
                                          const struct counter_definition *definition,
                                          struct counter_error *error)
{
    struct formula *formula = NULL;
    if (definition->source == SOURCE_FORMULA) {
        formula = formula_create(definition->formula, 0, catalog_resolve, catalog, error);
        if (!formula)
            return NULL;
    }
    return catalog_append(catalog, definition, formula, error);
}

static bool add_shipped(struct catalog *catalog, const struct family_description *families)
{
    for (uint32_t index = 0; index < shipped_count(); index++) {
        struct counter_definition definition = shipped_definition(index);
        const struct source_operations *source = &counter_sources[definition.source];
        for (uint32_t family = 0; source->offers && family < catalog->family_count; family++) {
            if (source->offers(&families[family], index))
                definition.families |= UINT32_C(1) << family;
        }
        struct counter *counter = compile_and_append(catalog, &definition, NULL);
        if (!counter)
            return false;
        counter->sum_slot = shipped_sum_slot(index);
    }
    return true;
}

struct catalog *catalog_create(const struct device_description *device)
{
    struct catalog *catalog = memory_alloc(1, sizeof(*catalog));
    if (!catalog)
        return NULL;
    catalog->all_families = UINT32_MAX;
    catalog->count_max = CATALOG_COUNTERS_MAX;
    if (device) {
        catalog->family_count = CATALOG_FAMILIES_MAX;
        if (device->family_count < CATALOG_FAMILIES_MAX) {
            catalog->family_count = device->family_count;
            catalog->all_families = (UINT32_C(1) << device->family_count) - 1;
        }
        catalog->fits = device->fits;
        catalog->fits_context = device->fits_context;
    }

    bool filled = add_shipped(catalog, device ? device->families : NULL);
    for (uint32_t family = 0; filled && device && family < catalog->family_count; family++)
        filled = hardware_add_family(catalog, &device->families[family], family);
    if (!filled) {
        catalog_destroy(catalog);
        return NULL;
    }
    return catalog;
}

void catalog_destroy(struct catalog *catalog)
{
    if (!catalog)
        return;
    catalog_truncate(catalog, 0);
    memory_free(catalog->entries);
    hash_index_finish(&catalog->by_name);
    memory_free(catalog);
}

bool catalog_share(struct catalog *catalog, uint32_t extra)
{
    catalog->first_late = catalog->count;
    if (catalog->count_max > catalog->count + extra)
        catalog->count_max = catalog->count + extra;
    return make_room(catalog, catalog->count_max);
}

static bool is_well_formed(const struct counter_definition *stored)
{
    size_t length = name_length(stored->name);
    return length > 0 && length <= COUNTER_NAME_MAX && stored->name[length] == '\0' &&
           (unsigned)stored->group < GROUP_COUNT && (unsigned)stored->source < SOURCE_COUNT &&
           (unsigned)stored->unit < UNIT_COUNT && (unsigned)stored->type < TYPE_COUNT &&
           (unsigned)stored->merge < MERGE_COUNT &&
           (stored->source != SOURCE_FORMULA || stored->type == TYPE_FLOAT64);
}

static bool restore_known(struct catalog *catalog, struct counter *known,
                          const struct counter_definition *stored, struct counter_error *error)
{
    struct counter_definition *definition = &known->definition;
    bool same = definition->source == stored->source && definition->type == stored->type &&
                (known->index < shipped_count() ||
                 memcmp(definition->uuid, stored->uuid, VK_UUID_SIZE) == 0);
    if (!same)
        return counter_fail(error, COUNTER_INVALID, "two different counters are named '%s'",
                            stored->name);
    if (known->formula || !(stored->families & ~definition->families))
        return true;

    definition->families |= stored->families;
    for (uint32_t index = known->index + 1; index < catalog_count(catalog); index++) {
        if (catalog_counter(catalog, index)->formula)
            inherit_from_inputs(catalog, catalog_counter(catalog, index));
    }
    return true;
}

static bool would_shadow(const struct counter_definition *stored, const struct counter *known)
{
    bool is_fixed = known->index >= COUNTER_DRAWS && known->index < COUNTER_FIXED_COUNT;
    return stored->source == SOURCE_FORMULA && (stored->flags & COUNTER_USER_DEFINED) &&
           known->index < shipped_count() && !is_fixed;
}

bool catalog_restore(struct catalog *catalog, const struct counter_definition *stored,
                     uint32_t *index, struct counter_error *error)
{
    if (!is_well_formed(stored))
        return counter_fail(error, COUNTER_INVALID,
                            "the definition of counter '%.64s' is not valid", stored->name);
    struct counter *known = catalog_lookup(catalog, stored->name);
    if (known && !would_shadow(stored, known)) {
        if (!restore_known(catalog, known, stored, error))
            return false;
        *index = known->index;
        return true;
    }
    const struct counter *added = compile_and_append(catalog, stored, error);
    if (!added)
        return false;
    if (known)
        known->is_shadowed = true;
    *index = added->index;
    return true;
}

uint32_t catalog_count(const struct catalog *catalog)
{
    return catalog->count;
}

uint32_t catalog_family_count(const struct catalog *catalog)
{
    return catalog->family_count;
}

const struct counter *catalog_at(const struct catalog *catalog, uint32_t index)
{
    return index < catalog->count ? catalog_counter(catalog, index) : NULL;
}

const struct counter *catalog_in_public_order(const struct catalog *catalog, uint32_t position)
{
    uint32_t added = shipped_count() - SHIPPED_IN_FIRST_RELEASE;
    uint32_t first_late = catalog->first_late ? catalog->first_late : catalog_count(catalog);
    uint32_t first_added = first_late - added;
    if (position < SHIPPED_IN_FIRST_RELEASE || position >= first_late)
        return catalog_counter(catalog, position);
    if (position < first_added)
        return catalog_counter(catalog, position + added);
    return catalog_counter(catalog, SHIPPED_IN_FIRST_RELEASE + position - first_added);
}

bool catalog_uses_source(const struct catalog *catalog, uint32_t index, enum counter_source source)
{
    const struct counter *counter = catalog_counter(catalog, index);
    bool uses = counter->definition.source == source;
    for (uint32_t i = 0; counter->formula && i < counter->formula->input_count; i++)
        uses |= catalog_counter(catalog, counter->formula->inputs[i])->definition.source == source;
    return uses;
}

struct counter *catalog_lookup(const struct catalog *catalog, const char *name)
{
    uint32_t hash = (uint32_t)counter_name_hash(0, name), step = 0, index;
    while ((index = hash_index_next(&catalog->by_name, hash, &step)) != HASH_INDEX_NONE) {
        if (index < catalog_count(catalog) && !catalog_counter(catalog, index)->is_shadowed &&
            name_equal(catalog_counter(catalog, index)->definition.name, name))
            return catalog_counter(catalog, index);
    }
    return NULL;
}

static const struct counter *lookup_any_name(const struct catalog *catalog, const char *name)
{
    const struct counter *counter = catalog_lookup(catalog, name);
    for (uint32_t index = 0; !counter && name[0] && index < catalog_count(catalog); index++) {
        if (name_equal(catalog_counter(catalog, index)->definition.driver_name, name))
            counter = catalog_counter(catalog, index);
    }
    return counter;
}

bool catalog_fail_unknown(const struct catalog *catalog, struct name_hint *hint,
                          struct counter_error *error)
{
    if (!error)
        return false;
    bool has_hardware = false;
    for (uint32_t index = 0; index < catalog_count(catalog); index++) {
        const struct counter_definition *definition = &catalog_counter(catalog, index)->definition;
        name_hint_consider(hint, definition->name);
        has_hardware |= definition->source == SOURCE_HARDWARE;
    }
    if (name_is_hardware(hint->wanted) && !has_hardware)
        return counter_fail(error, COUNTER_UNKNOWN,
                            "unknown counter '%.127s' (there are no hardware counters here)",
                            hint->wanted);
    return counter_fail(error, COUNTER_UNKNOWN, "unknown counter '%.127s' (did you mean '%s'?)",
                        hint->wanted, hint->nearest);
}

uint32_t catalog_find(const struct catalog *catalog, const char *name, struct counter_error *error)
{
    const struct counter *counter = lookup_any_name(catalog, name);
    if (counter)
        return counter->index;
    catalog_fail_unknown(catalog, &(struct name_hint){.wanted = name}, error);
    return COUNTER_NONE;
}

bool catalog_fits_one_pass(const struct catalog *catalog, const uint32_t *counters, uint32_t count,
                           uint32_t *scratch)
{
    for (uint32_t family = 0; catalog->fits && family < catalog->family_count; family++) {
        uint32_t found = 0;
        for (uint32_t i = 0; i < count; i++) {
            const struct counter *counter = catalog_counter(catalog, counters[i]);
            if (counter->family_indices && counter->family_indices[family] != COUNTER_NONE)
                scratch[found++] = counter->family_indices[family];
        }
        if (found && !catalog->fits(catalog->fits_context, family, scratch, found))
            return false;
    }
    return true;
}
