#include "layer/api/tag_table.h"

#include "common/model/events.h"
#include "common/util/hash.h"
#include "common/util/log.h"
#include "common/util/memory.h"

/* A bit of `users`. Without it the other fields may be changing, and nobody may hold the name. */
#define NAME_EXISTS 0x80000000U

enum name_use {
    USE_BEGUN_BY_NAME = 1 << 0,
    USE_BEGUN_BY_NUMBER = 1 << 1,
    USE_FOUND = 1 << 2,    /* the program has asked for its number */
    USE_RESERVED = 1 << 3, /* it did so before it began the tag, so it keeps the number */
};

struct tag_name {
    atomic_uint users; /* the ranges and results that hold it */
    atomic_uint uses;  /* of enum name_use */
    _Atomic uint32_t number;
    uint64_t hash; /* stands for the text in comparisons */
    char *text;
};

struct tag_table *tag_table_create(uint32_t limit)
{
    struct tag_table *table =
        memory_alloc(1, sizeof(*table) + limit * (sizeof(*table->names) + sizeof(*table->keys) +
                                                  2 * sizeof(*table->disabled)));
    if (!table)
        return NULL;
    table->references = 1;
    table->limit = table->used_from = limit;
    table->names = (struct tag_name *)(table + 1);
    table->keys = (_Atomic uint32_t *)(table->names + limit);
    table->disabled = (atomic_bool *)(table->keys + limit);
    table->names_by_hash = (struct map)MAP_INITIALIZER;
    table->lock = (os_mutex)OS_MUTEX_INITIALIZER;
    return table;
}

struct tag_table *tag_table_hold(struct tag_table *table)
{
    table->references++;
    return table;
}

void tag_table_release(struct tag_table *table)
{
    if (!table || --table->references > 0)
        return;
    for (uint32_t i = table->used_from; i < table->limit; i++)
        memory_free(table->names[i].text);
    map_finish(&table->names_by_hash, NULL);
    memory_free(table);
}

static struct tag_name *name_of(const struct tag_table *table, uint32_t key)
{
    return tag_table_is_name(table, key) ? &table->names[key - table->limit] : NULL;
}

static uint32_t key_of(const struct tag_table *table, const struct tag_name *name)
{
    return table->limit + (uint32_t)(name - table->names);
}

/* It may have become another name meanwhile, so the caller must then check that it is the one. */
static bool try_hold(struct tag_name *name)
{
    if (name->users++ & NAME_EXISTS)
        return true;
    name->users--;
    return false;
}

static void note_begin(struct tag_name *name, enum name_use use)
{
    const unsigned both = USE_BEGUN_BY_NAME | USE_BEGUN_BY_NUMBER;
    if (!(name->uses & use) && ((name->uses |= use) & both) == both) {
        log_warn("tag %u is begun both by that number and as '%s', and counts as one tag; if "
                 "they are two, raise the collector's limit above the program's numbers",
                 name->number, name->text);
    }
}

/*
 * Removes a name that nothing holds, and that has none of these uses. One that was enabled or
 * disabled on its own stays too.
 */
static struct tag_name *evict(struct tag_table *table, unsigned spared_uses)
{
    for (uint32_t i = table->used_from; i < table->limit; i++) {
        table->last_victim =
            (table->last_victim > table->used_from ? table->last_victim : table->limit) - 1;
        struct tag_name *name = &table->names[table->last_victim];
        if (!(name->uses & spared_uses) &&
            table->disabled[key_of(table, name)] == table->starts_disabled &&
            atomic_compare_exchange_strong(&name->users, &(unsigned){NAME_EXISTS}, 0)) {
            map_remove(&table->names_by_hash, name->hash);
            memory_free(name->text);
            name->text = NULL;
            table->keys[name->number] = 0;
            return name;
        }
    }
    return NULL;
}

/* Returns an empty name that has a free number, or NULL. */
static struct tag_name *take_number(struct tag_table *table)
{
    while (table->used_from > 0) {
        uint32_t number = --table->used_from;
        if (!table->keys[number]) {
            table->names[number].number = number;
            return &table->names[number];
        }
    }
    struct tag_name *name = evict(table, USE_FOUND);
    return name ? name : evict(table, USE_RESERVED);
}

static void give_number(struct tag_table *table, struct tag_name *name, uint32_t number)
{
    name->number = number;
    table->keys[number] = key_of(table, name) + 1;
}

static uint64_t hash_of(const char *text)
{
    return hash_name_wide(text) | 1; /* a map has no key 0 */
}

/* The caller holds the lock, so the name is not evicted. `uses` are those of a new name. */
static vktally_status find_or_add(struct tag_table *table, const char *text, unsigned uses,
                                  struct tag_name **found)
{
    uint64_t hash = hash_of(text);
    *found = map_find(&table->names_by_hash, hash);
    if (*found)
        return VKTALLY_OK;
    if (strlen(text) > SCOPE_NAME_MAX)
        return VKTALLY_ERROR_INVALID_ARGUMENT;
    char *copy = memory_copy_text(text);
    if (!copy)
        return VKTALLY_ERROR_OUT_OF_MEMORY;
    struct tag_name *name = take_number(table);
    if (!name || !map_insert(&table->names_by_hash, hash, name)) {
        memory_free(copy);
        return name ? VKTALLY_ERROR_OUT_OF_MEMORY : VKTALLY_ERROR_TAG_LIMIT;
    }
    name->text = copy;
    name->hash = hash;
    name->uses = uses;
    give_number(table, name, name->number);
    name->users += NAME_EXISTS;
    *found = name;
    return VKTALLY_OK;
}

vktally_status tag_table_begin_name(struct tag_table *table, const char *text, uint32_t *key)
{
    uint64_t hash = hash_of(text);
    struct tag_name *name = map_find(&table->names_by_hash, hash);
    bool is_held = name && try_hold(name);
    if (!is_held || name->hash != hash) {
        if (is_held)
            name->users--;
        os_mutex_lock(&table->lock);
        vktally_status status = find_or_add(table, text, 0, &name);
        if (status == VKTALLY_OK)
            name->users++;
        os_mutex_unlock(&table->lock);
        if (status != VKTALLY_OK)
            return status;
    }
    note_begin(name, USE_BEGUN_BY_NAME);
    *key = key_of(table, name);
    return VKTALLY_OK;
}

vktally_status tag_table_find(struct tag_table *table, const char *text, uint32_t *number)
{
    struct tag_name *name;
    os_mutex_lock(&table->lock);
    vktally_status status = find_or_add(table, text, USE_RESERVED, &name);
    if (status == VKTALLY_OK) {
        name->uses |= USE_FOUND;
        *number = name->number;
    }
    os_mutex_unlock(&table->lock);
    return status;
}

/* Makes the number the program's own, unless the program was told that it is a name's. */
static bool claim_number(struct tag_table *table, uint32_t number)
{
    struct tag_name *name = name_of(table, tag_table_key(table, number));
    if (name && (name->uses & USE_FOUND))
        return true;
    if (name) {
        const struct tag_name *spare = take_number(table);
        if (!spare)
            return false;
        if (spare != name)
            give_number(table, name, spare->number);
    }
    table->keys[number] = number + 1;
    return true;
}

vktally_status tag_table_begin_number(struct tag_table *table, uint32_t number, uint32_t *key)
{
    while ((*key = tag_table_key(table, number)) != number) {
        struct tag_name *name = name_of(table, *key);
        if (name && try_hold(name)) {
            if (name->number == number && (name->uses & USE_FOUND)) {
                note_begin(name, USE_BEGUN_BY_NUMBER);
                break;
            }
            name->users--;
        }
        os_mutex_lock(&table->lock);
        bool is_claimed = claim_number(table, number);
        os_mutex_unlock(&table->lock);
        if (!is_claimed)
            return VKTALLY_ERROR_TAG_LIMIT;
    }
    return VKTALLY_OK;
}

void tag_table_hold_key(struct tag_table *table, uint32_t key)
{
    if (tag_table_is_name(table, key))
        name_of(table, key)->users++;
}

void tag_table_release_key(struct tag_table *table, uint32_t key)
{
    if (tag_table_is_name(table, key))
        name_of(table, key)->users--;
}

uint32_t tag_table_number(const struct tag_table *table, uint32_t key)
{
    return tag_table_is_name(table, key) ? name_of(table, key)->number : key;
}

const char *tag_table_name(const struct tag_table *table, uint32_t key)
{
    return tag_table_is_name(table, key) ? name_of(table, key)->text : NULL;
}

void tag_table_enable(struct tag_table *table, uint32_t number, bool enabled)
{
    os_mutex_lock(&table->lock);
    if (!table->keys[number])
        table->keys[number] = number + 1;
    table->disabled[tag_table_key(table, number)] = !enabled;
    os_mutex_unlock(&table->lock);
}

void tag_table_enable_all(struct tag_table *table, bool enabled)
{
    os_mutex_lock(&table->lock);
    table->starts_disabled = !enabled;
    for (uint32_t key = 0; key < 2 * table->limit; key++)
        table->disabled[key] = !enabled;
    os_mutex_unlock(&table->lock);
}

bool tag_table_is_enabled(const struct tag_table *table, uint32_t number)
{
    uint32_t key = tag_table_key(table, number);
    return !table->disabled[key == VKTALLY_NO_TAG ? number : key];
}
