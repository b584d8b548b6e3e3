#include "common/format/unordered_reader.h"

#include <errno.h>

#include "common/format/attribute.h"
#include "common/format/layout.h"
#include "common/model/device_memory.h"
#include "common/util/hash_index.h"

struct stored_object {
    struct capture_object object;
    ARRAY(struct attribute) attributes; /* owns their bytes */
};

struct unordered_reader {
    const struct capture_file *file;
    struct capture_status status;
    uint64_t chunk, next_chunk; /* offsets in the file */
    struct cursor elements;     /* the unread part of `payload` */
    bool out_of_memory;
    bool skips_objects;

    ARRAY(struct stored_object) objects;
    uint32_t counts[CAPTURE_OBJECT_TYPE_COUNT];
    uint64_t revision;
    struct hash_index index;     /* into `objects`, by id */
    ARRAY(uint8_t) value_prefix; /* of the next object's first attribute */

    bool keeps_memory;
    bool (*use_update)(void *context, const struct capture_object *update);
    void *context;

    struct thread_record record;
    struct attribute attributes[ATTRIBUTE_KEY_COUNT]; /* of that record, or of an update */
    uint8_t payload[CHUNK_PAYLOAD_MAX];
};

struct unordered_reader *unordered_reader_create(const struct capture_file *file)
{
    struct unordered_reader *reader = memory_alloc(1, sizeof(*reader));
    if (reader) {
        reader->file = file;
        reader->next_chunk = file->body;
        reader->elements = cursor_over(reader->payload, 0);
    }
    return reader;
}

void unordered_reader_destroy(struct unordered_reader *reader)
{
    if (!reader)
        return;
    for (size_t i = 0; i < reader->objects.count; i++) {
        struct stored_object *stored = &reader->objects.items[i];
        for (size_t j = 0; j < stored->attributes.count; j++)
            memory_free((void *)stored->attributes.items[j].bytes);
        array_finish(&stored->attributes);
    }
    array_finish(&reader->objects);
    array_finish(&reader->value_prefix);
    hash_index_finish(&reader->index);
    memory_free(reader);
}

void unordered_reader_skip_objects(struct unordered_reader *reader)
{
    reader->skips_objects = true;
}

void unordered_reader_keep_memory(struct unordered_reader *reader)
{
    reader->keeps_memory = true;
}

void unordered_reader_pass_objects(struct unordered_reader *reader,
                                   bool (*use)(void *context, const struct capture_object *update),
                                   void *context)
{
    reader->use_update = use;
    reader->context = context;
}

static struct stored_object *find_object(const struct unordered_reader *reader, uint64_t id)
{
    for (uint32_t step = 0, item;
         (item = hash_index_next(&reader->index, hash_number(id), &step)) != HASH_INDEX_NONE;) {
        if (reader->objects.items[item].object.id == id)
            return &reader->objects.items[item];
    }
    return NULL;
}

/* Returns NULL beyond the limit, or when memory runs out. */
static struct stored_object *find_or_add_object(struct unordered_reader *reader, uint64_t id,
                                                enum capture_object_type type)
{
    struct stored_object *stored = find_object(reader, id);
    if (stored || reader->counts[type] == OBJECTS_PER_TYPE_MAX)
        return stored;
    if (!array_reserve(&reader->objects, 1) ||
        !hash_index_add(&reader->index, hash_number(id), (uint32_t)reader->objects.count)) {
        reader->out_of_memory = true;
        return NULL;
    }
    reader->counts[type]++;
    stored = &reader->objects.items[reader->objects.count++];
    *stored = (struct stored_object){.object = {.id = id, .type = type}};
    return stored;
}

/* Returns the index of the attribute with this key, or `count` if there is none. */
static size_t index_of_key(const struct attribute *attributes, size_t count, enum attribute_key key)
{
    const struct attribute *found = attribute_find(attributes, count, key);
    return found ? (size_t)(found - attributes) : count;
}

/* The value is `value_prefix` and then `value`. Returns false when memory runs out. */
static bool set_attribute(struct unordered_reader *reader, struct stored_object *stored,
                          enum attribute_key key, struct cursor value)
{
    size_t prefix_size = reader->value_prefix.count, size = prefix_size + cursor_size(&value);
    uint8_t *bytes = array_reserve(&stored->attributes, 1) ? memory_alloc(size + 1, 1) : NULL;
    if (!bytes)
        return false;
    if (prefix_size > 0)
        memcpy(bytes, reader->value_prefix.items, prefix_size);
    memcpy(bytes + prefix_size, value.at, cursor_size(&value));

    size_t index = index_of_key(stored->attributes.items, stored->attributes.count, key);
    if (index < stored->attributes.count)
        memory_free((void *)stored->attributes.items[index].bytes);
    else
        stored->attributes.count++;
    stored->attributes.items[index] = (struct attribute){key, size, bytes};
    stored->object.attributes = stored->attributes.items;
    stored->object.attribute_count = stored->attributes.count;
    return true;
}

/* Returns false when memory runs out. */
static bool take_value_prefix(struct unordered_reader *reader, const struct cursor *body)
{
    size_t size = cursor_size(body);
    if (!array_reserve(&reader->value_prefix, size + 1))
        return false;
    memcpy(reader->value_prefix.items + reader->value_prefix.count, body->at, size);
    reader->value_prefix.count += size;
    return true;
}

/* Fills the reader's `attributes`, which point into the chunk. Returns how many there are. */
static size_t take_attributes(struct unordered_reader *reader, struct cursor *body)
{
    size_t count = 0;
    while (cursor_has_more(body)) {
        struct cursor value;
        uint32_t key = take_element(body, &value);
        if (key >= ATTRIBUTE_KEY_COUNT) {
            reader->status.unknown |= UNKNOWN_ATTRIBUTES;
            continue;
        }
        size_t index = index_of_key(reader->attributes, count, key);
        count += index == count;
        reader->attributes[index] = (struct attribute){key, cursor_size(&value), value.at};
    }
    return count;
}

/* Returns false when memory runs out. */
static bool pass_on_update(struct unordered_reader *reader, struct capture_object update,
                           struct cursor *body)
{
    update.attributes = reader->attributes;
    update.attribute_count = take_attributes(reader, body);
    bool has_memory = true;
    if (reader->use_update && !body->bad) {
        if (reader->value_prefix.count > 0 && update.attribute_count > 0) {
            struct cursor rest = cursor_over(reader->attributes->bytes, reader->attributes->size);
            has_memory = take_value_prefix(reader, &rest);
            reader->attributes->bytes = reader->value_prefix.items;
            reader->attributes->size = reader->value_prefix.count;
        }
        has_memory = has_memory && reader->use_update(reader->context, &update);
    }
    reader->value_prefix.count = 0;
    return has_memory;
}

/* Returns false when memory runs out. */
static bool take_object(struct unordered_reader *reader, struct cursor *body)
{
    uint64_t id = take_number(body), type = take_number(body);
    struct stored_object *stored = NULL;
    if (type >= CAPTURE_OBJECT_TYPE_COUNT)
        reader->status.unknown |= UNKNOWN_OBJECTS;
    else if (reader->use_update || (capture_object_is_of_memory(type) && !reader->keeps_memory))
        return pass_on_update(reader, (struct capture_object){.id = id, .type = type}, body);
    else if (!body->bad)
        stored = find_or_add_object(reader, id, (enum capture_object_type)type);
    reader->revision += stored != NULL;

    for (; stored && cursor_has_more(body); reader->value_prefix.count = 0) {
        struct cursor value;
        uint32_t key = take_element(body, &value);
        if (key >= ATTRIBUTE_KEY_COUNT)
            reader->status.unknown |= UNKNOWN_ATTRIBUTES;
        else if (!body->bad && !set_attribute(reader, stored, key, value))
            return false;
    }
    reader->value_prefix.count = 0;
    return !reader->out_of_memory;
}

/* Returns false for a record of an unknown type, or if `body` has become bad. */
static bool take_thread_record(struct unordered_reader *reader, struct cursor *body)
{
    struct thread_record *record = &reader->record;
    uint64_t type = take_number(body);
    if (type >= THREAD_RECORD_TYPE_COUNT) {
        reader->status.unknown |= UNKNOWN_RECORDS;
        return false;
    }
    *record = (struct thread_record){.type = type, .attributes = reader->attributes};
    record->thread = take_number(body);
    record->begin_ns = add_difference(reader->file->info.start_ns, take_number(body));
    record->end_ns = add_difference(record->begin_ns, take_number(body));
    record->attribute_count = take_attributes(reader, body);
    return !body->bad;
}

/* Moves to the next chunk of any type. Returns false if there is no such chunk, or it is damaged.
 */
static bool enter_next_chunk(struct unordered_reader *reader)
{
    struct chunk_header header;
    reader->chunk = reader->next_chunk;
    enum chunk_result result = capture_file_chunk(reader->file, reader->chunk, &header, NULL);
    bool is_unordered = result == CHUNK_WHOLE && header.type == CHUNK_UNORDERED;
    if (is_unordered)
        result = capture_file_chunk(reader->file, reader->chunk, &header, reader->payload);
    if (result == CHUNK_DAMAGED || result == CHUNK_UNREADABLE)
        capture_file_note_fault(reader->file, result, reader->chunk, &reader->status);
    if (result != CHUNK_WHOLE || header.type == CHUNK_END)
        return false;
    reader->elements = cursor_over(reader->payload, is_unordered ? header.size : 0);
    reader->next_chunk += CHUNK_HEADER_SIZE + header.size;
    return true;
}

const struct thread_record *unordered_reader_next(struct unordered_reader *reader)
{
    while (reader->status.state == CAPTURE_READING) {
        if (!cursor_has_more(&reader->elements)) {
            if (!enter_next_chunk(reader))
                break;
            continue;
        }
        struct cursor body;
        uint32_t type = take_element(&reader->elements, &body);
        bool has_memory = true;
        if (type == ELEMENT_OBJECT)
            has_memory = reader->skips_objects || take_object(reader, &body);
        else if (type == ELEMENT_VALUE_PREFIX)
            has_memory = reader->skips_objects || take_value_prefix(reader, &body);
        else if (type != ELEMENT_THREAD_RECORD)
            reader->status.unknown |= UNKNOWN_RECORDS;
        else if (take_thread_record(reader, &body))
            return &reader->record;

        if (!has_memory) {
            reader->out_of_memory = true;
            errno = ENOMEM;
            capture_file_note_fault(reader->file, CHUNK_UNREADABLE, reader->chunk, &reader->status);
        } else if (reader->elements.bad || body.bad) {
            capture_file_note_fault(reader->file, CHUNK_DAMAGED, reader->chunk, &reader->status);
        }
    }
    return NULL;
}

const struct capture_object *unordered_reader_find(const struct unordered_reader *reader,
                                                   uint64_t id)
{
    const struct stored_object *stored = find_object(reader, id);
    return stored ? &stored->object : NULL;
}

const struct capture_object *unordered_reader_object(const struct unordered_reader *reader,
                                                     size_t index)
{
    return index < reader->objects.count ? &reader->objects.items[index].object : NULL;
}

uint64_t unordered_reader_revision(const struct unordered_reader *reader)
{
    return reader->revision;
}

bool unordered_reader_is_out_of_memory(const struct unordered_reader *reader)
{
    return reader->out_of_memory;
}

const struct capture_status *unordered_reader_status(const struct unordered_reader *reader)
{
    return &reader->status;
}
