/*
 * Lists the shaders and pipelines of a capture's objects in a table, without counts or times.
 *
 * A few bytes of a damaged capture can describe much, so all that is listed has one limit. What
 * lies past it is left out, and the table says so.
 */
#pragma once

#include "cli/analysis/scopes/objects.h"
#include "cli/analysis/shaders/table.h"

#define INVENTORY_BYTES_MAX ((size_t)64 << 20)

/* What a hash of 64 bits stands for. */
struct keyed_items {
    ARRAY(uint64_t) keys; /* by item */
    struct hash_index index;
};

struct listed_stage {
    uint32_t shader;
    uint64_t instructions; /* for the collector to add to */
};

/* A stage object, and which of its shader's uses it belongs to. */
struct stage_link {
    uint32_t stage, use;
};

struct shader_inventory {
    struct shader_table *table;
    const struct scope_objects *objects;
    size_t bytes_left;
    bool out_of_memory;
    struct keyed_items shaders, pipelines; /* their items are those of the table */
    struct keyed_items stages, modules;    /* by the id of the object */
    struct keyed_items uses, links, names;
    ARRAY(struct listed_stage) stage_list;
    ARRAY(uint32_t) place_of_use; /* among those of its shader */
    ARRAY(struct stage_link) link_list;
    ARRAY(const uint32_t *) code_of_module;
};

/* `table` must be empty. Returns false when memory runs out; finish the inventory either way. */
bool shader_inventory_init(struct shader_inventory *inventory, struct shader_table *table,
                           const struct scope_objects *objects);
void shader_inventory_finish(struct shader_inventory *inventory);

/* Returns NULL if the stage object is not listed. Its shader's index holds until the sorting. */
struct listed_stage *shader_inventory_find(const struct shader_inventory *inventory,
                                           uint64_t stage_id);
