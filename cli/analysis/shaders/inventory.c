#include "cli/analysis/shaders/inventory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "cli/analysis/scopes/object_attributes.h"
#include "cli/analysis/scopes/unnamed_shaders.h"

/* What an entry takes in the tables that find it. */
#define ENTRY_BYTES 64
#define STATISTIC_TEXTS 4

static uint32_t find_key(const struct keyed_items *items, uint64_t key)
{
    uint32_t probe = 0, item;
    while ((item = hash_index_next(&items->index, hash_number(key), &probe)) != HASH_INDEX_NONE &&
           items->keys.items[item] != key) {
    }
    return item;
}

static bool require_memory(struct shader_inventory *inventory, bool got)
{
    inventory->out_of_memory |= !got;
    return got;
}

/* The key's item is the next one. */
static bool add_key(struct shader_inventory *inventory, struct keyed_items *items, uint64_t key)
{
    uint32_t item = (uint32_t)items->keys.count;
    return require_memory(inventory, array_push(&items->keys, key) &&
                                         hash_index_add(&items->index, hash_number(key), item));
}

static uint64_t hash_text(const char *text, uint64_t seed)
{
    return hash_bytes(text, strnlen(text, SCOPE_NAME_MAX), seed);
}

/* Takes memory from the limit, if it is there. */
static bool afford(struct shader_inventory *inventory, size_t size)
{
    bool fits = size <= inventory->bytes_left;
    inventory->bytes_left -= fits ? size : 0;
    inventory->table->is_cut |= !fits;
    return fits;
}

/* Returns zeroed memory, or NULL. */
static void *allocate(struct shader_inventory *inventory, size_t size)
{
    if (size == 0 || !afford(inventory, size))
        return NULL;
    void *block = arena_alloc(&inventory->table->arena, size);
    return require_memory(inventory, block != NULL) ? memset(block, 0, size) : NULL;
}

/* A shader or pipeline that is listed has all its texts, so the last may go over the limit. */
static const char *keep_part(struct shader_inventory *inventory, const char *text, size_t length)
{
    length = strnlen(text, length < SCOPE_NAME_MAX ? length : SCOPE_NAME_MAX);
    if (length == 0)
        return "";
    if (!afford(inventory, length + 1))
        inventory->bytes_left = 0;
    const char *kept = arena_copy_text(&inventory->table->arena, text, length);
    return require_memory(inventory, kept != NULL) ? kept : "";
}

static const char *keep_text(struct shader_inventory *inventory, const char *text)
{
    return keep_part(inventory, text, SIZE_MAX);
}

/* Returns whether the object has the attribute. Numbers that it lacks are zeros. */
static bool read_numbers(const struct capture_object *object, enum attribute_key key,
                         uint32_t *numbers, size_t count)
{
    struct cursor cursor = object_cursor(object, key);
    bool is_present = cursor_has_more(&cursor);
    for (size_t i = 0; i < count; i++)
        numbers[i] = (uint32_t)take_number(&cursor);
    return is_present;
}

/* A stage's `objects` are its shader and its module. */
static const struct capture_object *linked_object(const struct shader_inventory *inventory,
                                                  const struct capture_object *stage, int index)
{
    struct cursor ids = object_cursor(stage, ATTRIBUTE_OBJECTS);
    while (index-- > 0)
        take_number(&ids);
    return unordered_reader_find(inventory->objects->reader, take_number(&ids));
}

/* The capture stores each module once, and so does the table. That takes nothing from the limit. */
static void read_code(struct shader_inventory *inventory, struct shader *shader,
                      const struct capture_object *module)
{
    const struct attribute *code = object_attribute(module, ATTRIBUTE_CODE);
    if (!code || code->size == 0)
        return;
    uint32_t item = find_key(&inventory->modules, module->id);
    if (item == HASH_INDEX_NONE) {
        const uint32_t *copy = arena_copy(&inventory->table->arena, code->bytes, code->size);
        item = (uint32_t)inventory->code_of_module.count;
        if (!require_memory(inventory, copy && array_push(&inventory->code_of_module, copy)) ||
            !add_key(inventory, &inventory->modules, module->id))
            return;
    }
    shader->code = inventory->code_of_module.items[item];
    shader->size = code->size;
    inventory->table->has_code = true;
}

/* Returns how many spans there are, or 0 if any is wrong. `spans` may be NULL. */
static uint32_t decode_spans(struct cursor numbers, size_t size, struct code_span *spans,
                             uint32_t *execution_count)
{
    uint64_t offset = 0, words = size / sizeof(uint32_t);
    uint32_t count = 0;
    for (*execution_count = 0; cursor_has_more(&numbers); count++) {
        uint32_t increase = take_u32(&numbers);
        uint32_t counter = take_up_to(&numbers, SHADER_EXECUTION_COUNTS_MAX - 1);
        offset += increase;
        if (numbers.bad || (count > 0 && increase == 0) || offset >= words || offset > UINT32_MAX)
            return 0;
        if (spans)
            spans[count] = (struct code_span){(uint32_t)offset, counter};
        *execution_count = counter < *execution_count ? *execution_count : counter + 1;
    }
    return count;
}

/* Spans follow from the code alone, so those of the first counted stage hold for all. */
static void read_spans(struct shader_inventory *inventory, struct shader *shader,
                       const struct capture_object *stage)
{
    struct cursor numbers = object_cursor(stage, ATTRIBUTE_CODE_SPANS);
    uint32_t execution_count;
    uint32_t count = decode_spans(numbers, shader->size, NULL, &execution_count);
    struct code_span *spans = allocate(inventory, count * sizeof(*spans));
    uint64_t *executions = spans ? allocate(inventory, execution_count * sizeof(uint64_t)) : NULL;
    if (!executions)
        return;
    shader->span_count = decode_spans(numbers, shader->size, spans, &shader->execution_count);
    shader->spans = spans;
    shader->executions = executions;
}

/* Returns the shader's index, or HASH_INDEX_NONE. */
static uint32_t find_or_add_shader(struct shader_inventory *inventory,
                                   const struct capture_object *stage)
{
    uint64_t stage_number = object_number(stage, ATTRIBUTE_STAGE);
    const char *entry_point = object_text(stage, ATTRIBUTE_ENTRY_POINT);
    struct shader shader = {
        .name = "",
        .given_name = "",
        .stage = stage_number < STAGE_OTHER ? (enum shader_stage)stage_number : STAGE_OTHER,
        .module_hash = (uint32_t)object_number(stage, ATTRIBUTE_CODE_HASH),
        .size = (size_t)object_number(stage, ATTRIBUTE_SIZE),
    };
    uint64_t key = hash_text(entry_point, (uint64_t)shader.stage << 32 | shader.module_hash);
    uint32_t item = find_key(&inventory->shaders, key);
    if (item != HASH_INDEX_NONE || !afford(inventory, 2 * sizeof(shader) + ENTRY_BYTES))
        return item;
    shader.entry_point = keep_text(inventory, entry_point);
    shader.source_file = keep_text(inventory, object_text(stage, ATTRIBUTE_SOURCE_FILE));
    shader.has_static_counts =
        read_numbers(stage, ATTRIBUTE_STATIC, shader.static_counts, STATIC_COUNT);
    read_numbers(stage, ATTRIBUTE_WORKGROUP, shader.workgroup_size, 3);
    item = (uint32_t)inventory->table->shaders.count;
    bool added = require_memory(inventory, array_push(&inventory->table->shaders, shader)) &&
                 add_key(inventory, &inventory->shaders, key);
    return added ? item : HASH_INDEX_NONE;
}

/*
 * Until name_shaders(), `name` is the program's name and `given_name` that of the debug
 * information. Of several names the first in the alphabet holds, whichever pipeline ran first.
 */
static void offer_name(struct shader_inventory *inventory, const char **name, const char *offered)
{
    if (*offered && (!**name || strncmp(offered, *name, SCOPE_NAME_MAX) < 0))
        *name = inventory->bytes_left > 0 ? keep_text(inventory, offered) : *name;
}

static void add_stage(struct shader_inventory *inventory, const struct capture_object *stage)
{
    uint32_t item =
        afford(inventory, ENTRY_BYTES) ? find_or_add_shader(inventory, stage) : HASH_INDEX_NONE;
    if (item == HASH_INDEX_NONE ||
        !require_memory(inventory,
                        array_push(&inventory->stage_list, (struct listed_stage){item, 0})) ||
        !add_key(inventory, &inventory->stages, stage->id))
        return;
    struct shader *shader = &inventory->table->shaders.items[item];
    const char *name = object_text(stage, ATTRIBUTE_NAME);
    offer_name(inventory, &shader->name,
               *name ? name : object_text(linked_object(inventory, stage, 0), ATTRIBUTE_LATE_NAME));
    offer_name(inventory, &shader->given_name, object_text(stage, ATTRIBUTE_DEBUG_NAME));

    uint32_t workgroup_size[3];
    read_numbers(stage, ATTRIBUTE_WORKGROUP, workgroup_size, 3);
    if (memcmp(workgroup_size, shader->workgroup_size, sizeof(workgroup_size)) != 0)
        memset(shader->workgroup_size, 0, sizeof(workgroup_size));
    if (!shader->code && shader->span_count == 0)
        read_code(inventory, shader, linked_object(inventory, stage, 1));
    if (shader->span_count == 0)
        read_spans(inventory, shader, stage);
}

static void read_statistics(struct shader_inventory *inventory, struct shader_pipeline *pipeline,
                            const struct capture_object *object)
{
    struct cursor texts = object_cursor(object, ATTRIBUTE_STATISTICS);
    size_t count = 0;
    for (const uint8_t *at = texts.at; at < texts.end; at++)
        count += *at == '\0';
    count /= STATISTIC_TEXTS;
    struct driver_statistic *statistics = allocate(inventory, count * sizeof(*statistics));
    pipeline->statistics = statistics;
    while (statistics && pipeline->statistic_count < count && inventory->bytes_left > 0) {
        struct driver_statistic *statistic = &statistics[pipeline->statistic_count++];
        statistic->stages = (uint32_t)strtoul(take_text(&texts, SIZE_MAX), NULL, 10);
        statistic->executable = keep_text(inventory, take_text(&texts, SIZE_MAX));
        statistic->name = keep_text(inventory, take_text(&texts, SIZE_MAX));
        statistic->value = keep_text(inventory, take_text(&texts, SIZE_MAX));
        /* NVIDIA's driver 580 gives 2^36 for a shader that has no local memory. */
        if (strcmp(statistic->name, "Local Memory Size") == 0 &&
            strtoull(statistic->value, NULL, 10) > UINT32_MAX)
            statistic->value = "unknown";
    }
}

/* Returns the pipeline's index, or HASH_INDEX_NONE. */
static uint32_t find_or_add_pipeline(struct shader_inventory *inventory,
                                     const struct capture_object *object)
{
    char name[SCOPE_NAME_MAX + 1];
    scope_objects_name(inventory->objects, object, name);
    struct shader_pipeline own = {.index = (uint32_t)inventory->table->pipelines.count,
                                  .time = NAN};
    own.has_state = read_numbers(object, ATTRIBUTE_STATE, own.state, STATE_COUNT);
    const char *uncounted = object_text(object, ATTRIBUTE_UNCOUNTED);
    uint64_t key = hash_bytes(
        own.state, sizeof(own.state),
        hash_text(uncounted, hash_text(name, object_number(object, ATTRIBUTE_CODE_HASH))));
    uint32_t item = find_key(&inventory->pipelines, key);
    struct shader_pipeline *pipeline =
        item == HASH_INDEX_NONE ? allocate(inventory, sizeof(own) + ENTRY_BYTES) : NULL;
    if (!pipeline)
        return item;
    *pipeline = own;
    pipeline->name = keep_text(inventory, name);
    pipeline->exact_name = keep_text(inventory, object_text(object, ATTRIBUTE_NAME));
    pipeline->uncounted = keep_text(inventory, uncounted);
    read_statistics(inventory, pipeline, object);
    bool added = require_memory(inventory, array_push(&inventory->table->pipelines, pipeline)) &&
                 add_key(inventory, &inventory->pipelines, key);
    return added ? own.index : HASH_INDEX_NONE;
}

/* Returns the place of the pipeline among the shader's uses, or HASH_INDEX_NONE. */
static uint32_t find_or_add_use(struct shader_inventory *inventory, uint32_t shader_index,
                                struct shader_pipeline *pipeline)
{
    uint64_t key = (uint64_t)shader_index << 32 | pipeline->index;
    uint32_t item = find_key(&inventory->uses, key);
    if (item != HASH_INDEX_NONE)
        return inventory->place_of_use.items[item];
    struct shader *shader = &inventory->table->shaders.items[shader_index];
    uint32_t place = (uint32_t)shader->uses.count;
    shader->flags |= *pipeline->uncounted ? SCOPE_UNCOUNTED_SHADER : 0;
    bool added =
        afford(inventory, 2 * sizeof(struct shader_use) + ENTRY_BYTES) &&
        require_memory(inventory, array_push(&shader->uses, (struct shader_use){pipeline, "", 0}) &&
                                      array_push(&inventory->place_of_use, place)) &&
        add_key(inventory, &inventory->uses, key);
    return added ? place : HASH_INDEX_NONE;
}

/* Returns the use if the link is new, and else NULL. */
static struct shader_use *link_stage(struct shader_inventory *inventory, uint64_t stage_id,
                                     struct shader_pipeline *pipeline)
{
    struct stage_link link = {.stage = find_key(&inventory->stages, stage_id)};
    uint64_t key = (uint64_t)link.stage << 32 | pipeline->index;
    if (link.stage == HASH_INDEX_NONE || find_key(&inventory->links, key) != HASH_INDEX_NONE ||
        !afford(inventory, ENTRY_BYTES))
        return NULL;
    uint32_t shader = inventory->stage_list.items[link.stage].shader;
    link.use = find_or_add_use(inventory, shader, pipeline);
    if (link.use == HASH_INDEX_NONE || !add_key(inventory, &inventory->links, key) ||
        !require_memory(inventory, array_push(&inventory->link_list, link)))
        return NULL;
    return &inventory->table->shaders.items[shader].uses.items[link.use];
}

static void add_pipeline(struct shader_inventory *inventory, const struct capture_object *object)
{
    struct cursor stage_ids = object_cursor(object, ATTRIBUTE_OBJECTS);
    uint32_t item =
        cursor_has_more(&stage_ids) ? find_or_add_pipeline(inventory, object) : HASH_INDEX_NONE;
    if (item == HASH_INDEX_NONE)
        return;
    const char *name = object_text(object, ATTRIBUTE_NAME);
    struct unnamed_shader unnamed[UNNAMED_SHADERS_MAX];
    size_t unnamed_count = unnamed_shaders_find(inventory->objects->reader, object, unnamed);
    while (cursor_has_more(&stage_ids)) {
        uint64_t id = take_number(&stage_ids);
        struct shader_use *use = link_stage(inventory, id, inventory->table->pipelines.items[item]);
        for (size_t i = 0; use && !*use->hashed_name && i < unnamed_count; i++) {
            if (unnamed[i].stage && unnamed[i].stage->id == id)
                use->hashed_name =
                    keep_part(inventory, name + unnamed[i].offset, unnamed[i].length);
        }
    }
}

/* Counts the shaders that have each key in `counts`, and returns the count of this one. */
static uint32_t count_name(struct shader_inventory *inventory, uint32_t *counts,
                           const struct shader *shader, uint32_t increase)
{
    uint64_t key = hash_text(shader->name, shader->stage);
    uint32_t item = find_key(&inventory->names, key);
    if (item == HASH_INDEX_NONE && increase > 0 && add_key(inventory, &inventory->names, key))
        item = (uint32_t)inventory->names.keys.count - 1;
    return item == HASH_INDEX_NONE ? 0 : (counts[item] += increase);
}

static void add_to_name(struct shader_inventory *inventory, struct shader *shader,
                        const char *suffix)
{
    char name[SCOPE_NAME_MAX + 1];
    snprintf(name, sizeof(name), "%.*s%s", (int)(SCOPE_NAME_MAX - strlen(suffix)), shader->name,
             suffix);
    shader->name = keep_text(inventory, name);
}

/*
 * A name that several shaders of a stage have gets their module's hash. If they are entry points of
 * one module, it then gets those too.
 */
static void tell_names_apart(struct shader_inventory *inventory, bool by_entry_point)
{
    __auto_type shaders = &inventory->table->shaders;
    uint32_t *counts = memory_alloc(shaders->count + 1, sizeof(*counts));
    if (!require_memory(inventory, counts != NULL))
        return;
    inventory->names.keys.count = 0;
    hash_index_clear(&inventory->names.index);
    for (size_t i = 0; i < shaders->count; i++)
        count_name(inventory, counts, &shaders->items[i], 1);
    for (size_t i = 0; i < shaders->count; i++) {
        struct shader *shader = &shaders->items[i];
        char suffix[SCOPE_NAME_MAX / 2];
        if (by_entry_point)
            snprintf(suffix, sizeof(suffix), ".%.*s", (int)sizeof(suffix) - 2, shader->entry_point);
        else
            snprintf(suffix, sizeof(suffix), "@%08" PRIx32, shader->module_hash);
        if (count_name(inventory, counts, shader, 0) > 1 ||
            !(*shader->given_name || by_entry_point))
            add_to_name(inventory, shader, suffix);
    }
    memory_free(counts);
}

static void name_shaders(struct shader_inventory *inventory)
{
    for (size_t i = 0; i < inventory->table->shaders.count; i++) {
        struct shader *shader = &inventory->table->shaders.items[i];
        shader->given_name = *shader->name ? shader->name : shader->given_name;
        shader->name = *shader->given_name ? shader->given_name : shader->entry_point;
    }
    tell_names_apart(inventory, false);
    tell_names_apart(inventory, true);
}

static void add_objects(struct shader_inventory *inventory, enum capture_object_type type,
                        void (*add)(struct shader_inventory *, const struct capture_object *))
{
    const struct capture_object *object;
    for (size_t i = 0; !inventory->out_of_memory &&
                       (object = unordered_reader_object(inventory->objects->reader, i));
         i++) {
        if (object->type == type)
            add(inventory, object);
    }
}

bool shader_inventory_init(struct shader_inventory *inventory, struct shader_table *table,
                           const struct scope_objects *objects)
{
    *inventory = (struct shader_inventory){
        .table = table, .objects = objects, .bytes_left = INVENTORY_BYTES_MAX};
    add_objects(inventory, CAPTURE_OBJECT_STAGE, add_stage);
    add_objects(inventory, CAPTURE_OBJECT_PIPELINE, add_pipeline);
    name_shaders(inventory);
    return !inventory->out_of_memory;
}

void shader_inventory_finish(struct shader_inventory *inventory)
{
    struct keyed_items *all[] = {&inventory->shaders, &inventory->pipelines, &inventory->stages,
                                 &inventory->modules, &inventory->uses,      &inventory->links,
                                 &inventory->names};
    for (size_t i = 0; i < ARRAY_LENGTH(all); i++) {
        array_finish(&all[i]->keys);
        hash_index_finish(&all[i]->index);
    }
    array_finish(&inventory->stage_list);
    array_finish(&inventory->place_of_use);
    array_finish(&inventory->link_list);
    array_finish(&inventory->code_of_module);
}

struct listed_stage *shader_inventory_find(const struct shader_inventory *inventory,
                                           uint64_t stage_id)
{
    uint32_t item = find_key(&inventory->stages, stage_id);
    return item == HASH_INDEX_NONE ? NULL : &inventory->stage_list.items[item];
}
