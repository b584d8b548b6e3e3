/* Prints every shipped counter as a row of the tables in docs/counters.md. */
#include <stdio.h>

#include "common/counters/catalog.h"

int main(void)
{
    struct catalog *catalog = catalog_create(NULL);
    if (!catalog)
        return 1;
    for (uint32_t index = 0; index < catalog_count(catalog); index++) {
        const struct counter_definition *counter = &catalog_at(catalog, index)->definition;
        const char *unit = counter_unit_name(counter->unit);
        if (counter->source == SOURCE_FORMULA)
            printf("| `%s` | %s | `%s` | %s |\n", counter->name, unit, counter->formula,
                   counter->description);
        else
            printf("| `%s` | %s | %s | %s | %s |\n", counter->name,
                   counter_group_name(counter->group), unit, counter_merge_name(counter->merge),
                   counter->description);
    }
    catalog_destroy(catalog);
    return 0;
}
