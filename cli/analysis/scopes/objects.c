#include "cli/analysis/scopes/objects.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/analysis/scopes/object_attributes.h"
#include "cli/analysis/scopes/unnamed_shaders.h"

#define SUFFIX_LENGTH (sizeof("@1c9a04f2") - 1)

struct object_entry {
    uint64_t id;
    enum capture_object_type type;
    struct scope_object object; /* its name is empty if the capture has none to offer */
};

/* What a shader goes by if the program never named it. */
enum shader_naming {
    BY_DEBUG_NAME, /* if it has one */
    BY_HASH,
    SHADER_NAMINGS,
};

/* A name as it is put together. What does not fit is left out. */
struct name_text {
    size_t length;
    char text[SCOPE_NAME_MAX + 1];
};

bool scope_objects_init(struct scope_objects *objects, const struct capture_file *file,
                        struct paths *paths)
{
    *objects = (struct scope_objects){
        .file = file, .paths = paths, .reader = unordered_reader_create(file)};
    return objects->reader != NULL;
}

void scope_objects_finish(struct scope_objects *objects)
{
    unordered_reader_destroy(objects->reader);
    array_finish(&objects->pipeline_names);
    array_finish(&objects->entries);
    hash_index_finish(&objects->name_index);
    hash_index_finish(&objects->entry_index);
    arena_finish(&objects->arena);
}

static uint32_t code_hash_of(const struct capture_object *object)
{
    bool is_pipeline = object->type == CAPTURE_OBJECT_PIPELINE;
    return is_pipeline ? (uint32_t)object_number(object, ATTRIBUTE_CODE_HASH) : 0;
}

static void append(struct name_text *name, const char *text, size_t length_max)
{
    size_t room = SCOPE_NAME_MAX - name->length;
    size_t length = strnlen(text, length_max < room ? length_max : room);
    memcpy(name->text + name->length, text, length);
    name->length += length;
    name->text[name->length] = '\0';
}

/* The late name, or else a pipeline's own name with the better names of its shaders put in. */
static void compose_name(const struct scope_objects *objects, const struct capture_object *object,
                         enum shader_naming naming, struct name_text *name)
{
    name->length = 0;
    append(name, object_text(object, ATTRIBUTE_LATE_NAME), SIZE_MAX);
    if (name->length > 0 || object->type != CAPTURE_OBJECT_PIPELINE)
        return;

    const char *own = object_text(object, ATTRIBUTE_NAME);
    struct unnamed_shader shaders[UNNAMED_SHADERS_MAX];
    size_t count = unnamed_shaders_find(objects->reader, object, shaders), done = 0;
    for (const struct unnamed_shader *shader = shaders; shader < shaders + count; shader++) {
        const char *better = *shader->late_name || naming == BY_HASH
                                 ? shader->late_name
                                 : object_text(shader->stage, ATTRIBUTE_DEBUG_NAME);
        if (!*better)
            continue;
        append(name, own + done, shader->offset - done);
        append(name, better, SIZE_MAX);
        done = shader->offset + shader->length;
    }
    append(name, own + done, SIZE_MAX);
}

static struct pipeline_name *find_pipeline_name(const struct scope_objects *objects, uint64_t hash)
{
    for (uint32_t step = 0, item; (item = hash_index_next(&objects->name_index, (uint32_t)hash,
                                                          &step)) != HASH_INDEX_NONE;) {
        if (objects->pipeline_names.items[item].text_hash == hash)
            return &objects->pipeline_names.items[item];
    }
    return NULL;
}

static void list_pipeline_name(struct scope_objects *objects, const struct capture_object *pipeline,
                               enum shader_naming naming)
{
    struct name_text name;
    compose_name(objects, pipeline, naming, &name);
    uint64_t hash = hash_bytes(name.text, name.length, naming);
    struct pipeline_name *known = find_pipeline_name(objects, hash);
    uint32_t item = (uint32_t)objects->pipeline_names.count, code_hash = code_hash_of(pipeline);
    if (known)
        known->is_shared |= known->code_hash != code_hash;
    else if (!array_push(&objects->pipeline_names,
                         (struct pipeline_name){hash, code_hash, false}) ||
             !hash_index_add(&objects->name_index, (uint32_t)hash, item))
        objects->out_of_memory = true;
}

/* The layer writes a pipeline's code hash when a scope first uses it, so only those count. */
static void list_pipeline_names(struct scope_objects *objects)
{
    objects->pipeline_names.count = 0;
    hash_index_clear(&objects->name_index);
    const struct capture_object *object;
    for (size_t i = 0; (object = unordered_reader_object(objects->reader, i)); i++) {
        for (int naming = 0; code_hash_of(object) && naming < SHADER_NAMINGS; naming++)
            list_pipeline_name(objects, object, naming);
    }
}

/* A name that pipelines of different code share ends in the hash of the code. */
static void compose_distinct_name(const struct scope_objects *objects,
                                  const struct capture_object *object, enum shader_naming naming,
                                  struct name_text *name)
{
    compose_name(objects, object, naming, name);
    uint32_t code_hash = code_hash_of(object);
    const struct pipeline_name *known =
        find_pipeline_name(objects, hash_bytes(name->text, name->length, naming));
    if (!code_hash || name->length == 0 || !known || !known->is_shared)
        return;
    if (name->length > SCOPE_NAME_MAX - SUFFIX_LENGTH)
        name->length = SCOPE_NAME_MAX - SUFFIX_LENGTH;
    snprintf(name->text + name->length, SUFFIX_LENGTH + 1, "@%08" PRIx32, code_hash);
}

void scope_objects_name(const struct scope_objects *objects, const struct capture_object *object,
                        char name[SCOPE_NAME_MAX + 1])
{
    struct name_text text;
    compose_distinct_name(objects, object, BY_DEBUG_NAME, &text);
    memcpy(name, text.text, strlen(text.text) + 1);
}

static void set_hashed_name(struct scope_objects *objects, struct scope_object *shown,
                            const struct capture_object *object)
{
    struct name_text text;
    compose_distinct_name(objects, object, BY_HASH, &text);
    if (strcmp(shown->name.text, text.text) == 0) {
        shown->hashed_name = NULL;
    } else if (!shown->hashed_name || strcmp(shown->hashed_name, text.text) != 0) {
        shown->hashed_name = arena_copy_text(&objects->arena, text.text, SCOPE_NAME_MAX);
        objects->out_of_memory |= !shown->hashed_name;
    }
}

static void set_name(struct scope_objects *objects, struct scope_object *shown, const char *text)
{
    struct scope_name name = paths_name(objects->paths, text);
    if (name.id == SCOPE_UNLISTED)
        name.text = arena_copy(&objects->arena, text, name.length + 1);
    if (name.text)
        shown->name = name;
    else
        objects->out_of_memory = true;
}

static void fill_entry(struct scope_objects *objects, struct object_entry *entry)
{
    const struct capture_object *object = unordered_reader_find(objects->reader, entry->id);
    char name[SCOPE_NAME_MAX + 1];
    scope_objects_name(objects, object, name);
    entry->object.code_hash = code_hash_of(object);
    if (strcmp(entry->object.name.text, name) != 0)
        set_name(objects, &entry->object, name);
    set_hashed_name(objects, &entry->object, object);
}

bool scope_objects_update(struct scope_objects *objects, struct scope *scopes, size_t scope_count)
{
    if (objects->size_read == objects->file->size)
        return true;
    objects->size_read = objects->file->size;
    while (unordered_reader_next(objects->reader)) {
    }
    if (objects->revision != unordered_reader_revision(objects->reader)) {
        objects->revision = unordered_reader_revision(objects->reader);
        list_pipeline_names(objects);
        for (size_t i = 0; i < objects->entries.count; i++)
            fill_entry(objects, objects->entries.items[i]);
        for (size_t i = 0; i < scope_count; i++) {
            if (scopes[i].object && scopes[i].object->name.length == 0)
                scopes[i].object = NULL;
        }
    }
    return !objects->out_of_memory && !unordered_reader_is_out_of_memory(objects->reader);
}

/* Returns NULL if the capture has no such object. */
static const struct object_entry *find_entry(struct scope_objects *objects, uint64_t id)
{
    uint32_t hash = hash_number(id);
    for (uint32_t step = 0, item;
         (item = hash_index_next(&objects->entry_index, hash, &step)) != HASH_INDEX_NONE;) {
        if (objects->entries.items[item]->id == id)
            return objects->entries.items[item];
    }
    const struct capture_object *object = unordered_reader_find(objects->reader, id);
    if (!object)
        return NULL;
    struct object_entry *entry = arena_alloc(&objects->arena, sizeof(*entry));
    if (!entry || !array_reserve(&objects->entries, 1) ||
        !hash_index_add(&objects->entry_index, hash, (uint32_t)objects->entries.count)) {
        objects->out_of_memory = true;
        return NULL;
    }
    objects->entries.items[objects->entries.count++] = entry;
    *entry = (struct object_entry){.id = id, .type = object->type, .object.name.text = ""};
    fill_entry(objects, entry);
    return entry;
}

const struct scope_object *scope_objects_find(struct scope_objects *objects,
                                              const struct event *begin)
{
    if (!objects->latest || objects->latest->id != begin->edge.object)
        objects->latest = find_entry(objects, begin->edge.object);
    const struct object_entry *entry = objects->latest;
    if (!entry || entry->object.name.length == 0)
        return NULL;
    bool is_pipeline = entry->type == CAPTURE_OBJECT_PIPELINE;
    if (*begin->edge.pipeline)
        return is_pipeline ? &entry->object : NULL;
    return !is_pipeline && strcmp(entry->object.name.text, begin->edge.name) != 0 ? &entry->object
                                                                                  : NULL;
}
