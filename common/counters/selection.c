#include "common/counters/selection.h"

#include <string.h>

#include "common/counters/catalog_private.h"
#include "common/counters/counter_list.h"

#define WORD_COUNT (CATALOG_COUNTERS_MAX / 32)

/* The bit sets have the largest possible size, so no change can fail and the catalog may grow. */
struct selection {
    const struct catalog *catalog;
    uint32_t enabled[WORD_COUNT];
    uint32_t unavailable[WORD_COUNT]; /* asked for, but not offered */
};

static bool bit_get(const uint32_t *set, uint32_t index)
{
    return index < CATALOG_COUNTERS_MAX && (set[index / 32] >> (index % 32) & 1);
}

static void bit_put(uint32_t *set, uint32_t index, bool value)
{
    set[index / 32] &= ~(UINT32_C(1) << (index % 32));
    set[index / 32] |= (uint32_t)value << (index % 32);
}

struct selection *selection_create(const struct catalog *catalog)
{
    struct selection *selection = memory_alloc(1, sizeof(*selection));
    if (selection)
        selection->catalog = catalog;
    return selection;
}

void selection_destroy(struct selection *selection)
{
    memory_free(selection);
}

const struct catalog *selection_catalog(const struct selection *selection)
{
    return selection->catalog;
}

static bool fail_not_offered(const struct counter *counter, struct counter_error *error)
{
    return counter_fail(error, COUNTER_NOT_OFFERED, "this device does not offer '%s'",
                        counter->definition.name);
}

static void request(struct selection *selection, const struct counter *counter, bool wanted)
{
    if (counter_is_from_calls(counter)) /* every capture has it */
        return;
    bit_put(selection->enabled, counter->index, wanted && counter_is_offered(counter));
    bit_put(selection->unavailable, counter->index, wanted && !counter_is_offered(counter));
}

bool selection_set(struct selection *selection, uint32_t index, bool enabled,
                   struct counter_error *error)
{
    const struct counter *counter = catalog_at(selection->catalog, index);
    if (!counter)
        return counter_fail(error, COUNTER_UNKNOWN, "no counter has the index %u", index);
    if (enabled && !counter_is_offered(counter))
        return fail_not_offered(counter, error);
    request(selection, counter, enabled);
    return true;
}

static void add_groups(struct selection *selection, uint32_t groups)
{
    for (uint32_t index = 0; index < catalog_count(selection->catalog); index++) {
        const struct counter *counter = catalog_counter(selection->catalog, index);
        /* Nobody expects an empty column for a hardware counter that can never be sampled. */
        if (counter->definition.group == GROUP_HARDWARE && !counter_is_offered(counter))
            continue;
        if (groups >> counter->definition.group & 1)
            request(selection, counter, true);
    }
}

static void fail_unknown(const struct selection *selection, const struct counter_list_item *item,
                         struct counter_error *error)
{
    struct counter_error cause;
    counter_list_fail_unknown(selection->catalog, item, &cause);
    counter_fail(error, COUNTER_UNKNOWN,
                 "%s; allowed are time, statistics, occlusion, derived, hardware, all, shader and "
                 "the names that 'vktally counters' lists",
                 cause.message);
}

bool selection_add_list(struct selection *selection, const char *text, struct counter_error *error)
{
    struct counter_error first = {0};
    uint32_t groups = UINT32_C(1) << GROUP_COMMANDS;
    struct counter_list list = {.catalog = selection->catalog, .rest = text};
    struct counter_list_item item;
    while (counter_list_next(&list, &item)) {
        groups |= item.groups;
        if (item.counter) {
            request(selection, item.counter, true);
            if (!counter_is_offered(item.counter) &&
                !catalog_uses_source(selection->catalog, item.counter->index, SOURCE_CALLS) &&
                first.status == COUNTER_OK)
                fail_not_offered(item.counter, &first);
        } else if (!item.groups && first.status != COUNTER_UNKNOWN) {
            fail_unknown(selection, &item, &first);
        }
    }
    add_groups(selection, groups);
    if (error && first.status != COUNTER_OK)
        *error = first;
    return first.status == COUNTER_OK;
}

void selection_add_defined(struct selection *selection)
{
    for (uint32_t index = 0; index < catalog_count(selection->catalog); index++) {
        const struct counter *counter = catalog_counter(selection->catalog, index);
        if (counter->definition.flags & COUNTER_USER_DEFINED)
            request(selection, counter, true);
    }
}

bool selection_is_enabled(const struct selection *selection, uint32_t index)
{
    return bit_get(selection->enabled, index);
}

bool selection_is_requested(const struct selection *selection, uint32_t index)
{
    return bit_get(selection->enabled, index) || bit_get(selection->unavailable, index);
}

uint32_t selection_count(const struct selection *selection)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < catalog_count(selection->catalog); index++)
        count += bit_get(selection->enabled, index);
    return count;
}

uint32_t selection_next(const struct selection *selection, uint32_t from)
{
    for (uint32_t index = from; index < catalog_count(selection->catalog); index++) {
        if (bit_get(selection->enabled, index))
            return index;
    }
    return COUNTER_NONE;
}

/* Adds a placeholder to the catalog for each name in the text that begins with `hw_`. */
static bool assume_hardware(struct catalog *catalog, const char *text, struct counter_error *error)
{
    while (*text) {
        size_t length = name_length(text);
        char name[COUNTER_NAME_MAX + 1] = {0};
        memcpy(name, text, length <= COUNTER_NAME_MAX ? length : 0);
        text += length ? length : 1;
        if (!name_is_hardware(name) || catalog_lookup(catalog, name))
            continue;
        const struct counter_definition assumed = {
            name,         "", "", "", "", .group = GROUP_HARDWARE, .source = SOURCE_HARDWARE,
            .families = 1};
        if (!catalog_append(catalog, &assumed, NULL, error))
            return false;
    }
    return true;
}

/* The catalog of a device that offers every shipped counter. */
static struct catalog *create_full_catalog(void)
{
    struct family_description everything = {
        .timestamps = true, .builtins = BUILTIN_ALL, .shaders = true};
    return catalog_create(&(struct device_description){.family_count = 1, .families = &everything});
}

bool selection_check(const char *list, const char *definitions, struct counter_error *error)
{
    struct catalog *catalog = create_full_catalog();
    struct selection *selection = selection_create(catalog);
    list = list ? list : "";
    definitions = definitions ? definitions : "";

    bool ok =
        ((catalog && selection) || counter_fail_memory(error)) &&
        assume_hardware(catalog, list, error) && assume_hardware(catalog, definitions, error) &&
        catalog_define(catalog, definitions, error) && selection_add_list(selection, list, error);
    selection_destroy(selection);
    catalog_destroy(catalog);
    return ok;
}

bool selection_asks_for_shaders(const char *list, const char *definitions)
{
    struct catalog *catalog = create_full_catalog();
    struct selection *selection = catalog ? selection_create(catalog) : NULL;
    bool asks = false;
    if (selection) {
        /* As in the layer, wrong definitions and wrong items are left out. */
        if (definitions && assume_hardware(catalog, definitions, NULL))
            catalog_define(catalog, definitions, NULL);
        selection_add_list(selection, list ? list : "", NULL);
        selection_add_defined(selection);
        for (uint32_t index = 0; (index = selection_next(selection, index)) != COUNTER_NONE;
             index++)
            asks |= catalog_uses_source(catalog, index, SOURCE_SHADER);
    }
    selection_destroy(selection);
    catalog_destroy(catalog);
    return asks;
}
