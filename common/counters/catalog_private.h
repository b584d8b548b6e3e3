/* The internals of the catalog. Only the files of this folder include this header. */
#pragma once

#include <stdatomic.h>

#include "common/counters/catalog.h"
#include "common/util/hash_index.h"
#include "common/util/memory.h"

struct catalog_entry {
    struct counter counter;
    char texts[]; /* the strings that the definition points to */
};

struct catalog {
    struct catalog_entry **entries;
    size_t capacity;
    _Atomic uint32_t count;
    uint32_t count_max;
    uint32_t first_late; /* the count at catalog_share(), or 0 */
    /* catalog_truncate() leaves stale items in this index. A lookup compares names and skips them.
     */
    struct hash_index by_name;
    uint32_t family_count;
    uint32_t all_families; /* a bit for each queue family */
    size_t formula_steps;  /* the total over all formulas */
    hardware_fits *fits;
    void *fits_context;
};

static inline struct counter *catalog_counter(const struct catalog *catalog, uint32_t index)
{
    return &catalog->entries[index]->counter;
}

/* Finds a counter by vktally's name for it, in any letter case. NULL if there is none. */
struct counter *catalog_lookup(const struct catalog *catalog, const char *name);
/*
 * Reports `hint->wanted` as unknown and returns false. The message suggests the nearest name among
 * the catalog's and those that `hint` has already considered.
 */
bool catalog_fail_unknown(const struct catalog *catalog, struct name_hint *hint,
                          struct counter_error *error);

/*
 * Adds a copy of a definition whose name is not in use, or is about to be shadowed. The catalog
 * takes ownership of `formula`, which may be NULL, even if the call fails.
 */
struct counter *catalog_append(struct catalog *catalog, const struct counter_definition *definition,
                               struct formula *formula, struct counter_error *error);
/* Removes the counters from index `count` on. */
void catalog_truncate(struct catalog *catalog, uint32_t count);
/* A formula_resolver whose context is a catalog. */
bool catalog_resolve(void *context, const char *name, struct formula_operand *operand,
                     struct counter_error *error);

/* Adds the hardware counters of one queue family (hardware.c). False when memory runs out. */
bool hardware_add_family(struct catalog *catalog, const struct family_description *description,
                         uint32_t family);
