/*
 * A collector's tags: their numbers, their names, and which are enabled. Each frame holds a
 * reference, because the worker reads the names, possibly after the collector is destroyed.
 *
 * A name only borrows its number. It gets another if the program begins that number itself, and
 * loses it once nothing holds the name and the numbers have run out. So recordings and results
 * identify a tag by a key, which does not change while they hold it: the number for a tag of the
 * program's, and a value from the limit upwards for a name.
 *
 * Any thread may call these functions. Only the first use of a number or a name takes the lock.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "common/util/map.h"
#include "layer/api/calls.h"

struct tag_table {
    atomic_uint references;
    uint32_t limit;
    struct tag_name *names; /* by key, less the limit */
    _Atomic uint32_t *keys; /* by number; the key plus 1, or 0 if the number is unused */
    atomic_bool *disabled;  /* by key */
    struct map names_by_hash;

    os_mutex lock;
    uint32_t used_from;   /* names take numbers downwards; all from here up are taken */
    uint32_t last_victim; /* the name that was last considered for eviction */
    bool starts_disabled; /* what vktally_tag_enable_all() last set */
};

/* Returns a table with one reference, or NULL when memory runs out. */
struct tag_table *tag_table_create(uint32_t limit);
struct tag_table *tag_table_hold(struct tag_table *table);
/* Accepts NULL. */
void tag_table_release(struct tag_table *table);

/*
 * These three fail with VKTALLY_ERROR_TAG_LIMIT if a name needs a number and none is free, with
 * VKTALLY_ERROR_INVALID_ARGUMENT if it is too long, or with VKTALLY_ERROR_OUT_OF_MEMORY. They log
 * nothing. The first two give the key of a tag that begins, which the caller must release. `number`
 * is below the limit in all functions.
 */
vktally_status tag_table_begin_number(struct tag_table *table, uint32_t number, uint32_t *key);
vktally_status tag_table_begin_name(struct tag_table *table, const char *text, uint32_t *key);
/* Gives the name's number to the program, which may then begin the tag by that number. */
vktally_status tag_table_find(struct tag_table *table, const char *text, uint32_t *number);

static inline bool tag_table_is_name(const struct tag_table *table, uint32_t key)
{
    return key >= table->limit && key != VKTALLY_NO_TAG;
}

/* Returns VKTALLY_NO_TAG for an unused number. */
static inline uint32_t tag_table_key(const struct tag_table *table, uint32_t number)
{
    return table->keys[number] - 1;
}

/* The caller of these four holds the key. They accept VKTALLY_NO_TAG. */
void tag_table_hold_key(struct tag_table *table, uint32_t key);
void tag_table_release_key(struct tag_table *table, uint32_t key);
uint32_t tag_table_number(const struct tag_table *table, uint32_t key);
/* Returns NULL if the tag has no name. */
const char *tag_table_name(const struct tag_table *table, uint32_t key);

void tag_table_enable(struct tag_table *table, uint32_t number, bool enabled);
void tag_table_enable_all(struct tag_table *table, bool enabled);
bool tag_table_is_enabled(const struct tag_table *table, uint32_t number);
