#include "layer/worker/kept_objects.h"

#include "common/format/attribute.h"
#include "common/format/memory_records.h"
#include "common/format/writer.h"

/* The array and the index may each be twice as large as they need be. */
#define ENTRY_BYTES (2 * sizeof(struct kept_object) + 4 * sizeof(struct hash_index_slot))

struct kept_object {
    /* Its attributes and their bytes are one block, which is NULL if it has only been held. */
    struct capture_object object;
    size_t block_size;
    uint64_t added_ns, used_ns;
    uint32_t holds;
    bool was_held;
    bool is_needed; /* during a sweep */
};

void kept_objects_finish(struct kept_objects *objects)
{
    for (size_t i = 0; i < objects->list.count; i++)
        memory_free((void *)objects->list.items[i].object.attributes);
    array_finish(&objects->list);
    hash_index_finish(&objects->index);
    *objects = (struct kept_objects){0};
}

static struct kept_object *find(const struct kept_objects *objects, uint64_t id)
{
    for (uint32_t step = 0, item;
         (item = hash_index_next(&objects->index, hash_number(id), &step)) != HASH_INDEX_NONE;) {
        if (objects->list.items[item].object.id == id)
            return &objects->list.items[item];
    }
    return NULL;
}

static struct kept_object *find_or_add(struct kept_objects *objects, uint64_t id, uint64_t now_ns)
{
    struct kept_object *kept = find(objects, id);
    if (kept)
        return kept;
    if (objects->live_bytes > objects->live_bytes_max || !array_reserve(&objects->list, 1) ||
        !hash_index_add(&objects->index, hash_number(id), (uint32_t)objects->list.count)) {
        objects->has_lost_one = true;
        return NULL;
    }
    objects->bytes += ENTRY_BYTES;
    kept = &objects->list.items[objects->list.count++];
    *kept = (struct kept_object){.object.id = id, .added_ns = now_ns};
    return kept;
}

static const struct attribute *attribute_of(const struct capture_object *object,
                                            enum attribute_key key)
{
    return attribute_find(object->attributes, object->attribute_count, key);
}

/* Returns false when memory runs out. */
static bool merge(struct kept_object *kept, const struct capture_object *object)
{
    const struct attribute *chosen[ATTRIBUTE_KEY_COUNT] = {0};
    for (size_t i = 0; i < kept->object.attribute_count; i++)
        chosen[kept->object.attributes[i].key] = &kept->object.attributes[i];
    for (size_t i = 0; i < object->attribute_count; i++)
        chosen[object->attributes[i].key] = &object->attributes[i];
    size_t count = 0, size = 0;
    for (size_t key = 0; key < ATTRIBUTE_KEY_COUNT; key++) {
        if (chosen[key]) {
            size += sizeof(struct attribute) + chosen[key]->size;
            chosen[count++] = chosen[key];
        }
    }

    struct attribute *attributes = memory_alloc(1, size);
    if (!attributes)
        return false;
    char *bytes = (char *)&attributes[count];
    for (size_t i = 0; i < count; i++) {
        attributes[i] = (struct attribute){chosen[i]->key, chosen[i]->size, bytes};
        if (chosen[i]->size)
            bytes = mempcpy(bytes, chosen[i]->bytes, chosen[i]->size);
    }
    memory_free((void *)kept->object.attributes);
    kept->object = (struct capture_object){object->id, object->type, count, attributes};
    kept->block_size = size;
    return true;
}

static bool is_memory_or_resource(enum capture_object_type type)
{
    return type == CAPTURE_OBJECT_MEMORY || type == CAPTURE_OBJECT_BUFFER ||
           type == CAPTURE_OBJECT_IMAGE;
}

/* Other objects count from the next sweep on, since only that tells whether they are alive. */
static size_t live_resource_bytes(const struct kept_object *kept)
{
    bool is_live = kept->block_size && is_memory_or_resource(kept->object.type) &&
                   !attribute_of(&kept->object, ATTRIBUTE_DESTROYED);
    return is_live ? ENTRY_BYTES + kept->block_size : 0;
}

static void lose_memory(struct kept_objects *objects, const struct capture_object *object,
                        uint64_t now_ns)
{
    const struct attribute *created = attribute_of(object, ATTRIBUTE_CREATED);
    uint64_t lost_ns = now_ns;
    if (created)
        attribute_to_numbers(created, &lost_ns, 1);
    if (!objects->memory_lost_ns || lost_ns < objects->memory_lost_ns)
        objects->memory_lost_ns = lost_ns;
}

void kept_objects_add(struct kept_objects *objects, const struct capture_object *object,
                      uint64_t now_ns, bool has_room)
{
    bool is_resource = is_memory_or_resource(object->type);
    bool may_be_new = !is_resource || (has_room && !objects->memory_lost_ns);
    struct kept_object *kept =
        may_be_new ? find_or_add(objects, object->id, now_ns) : find(objects, object->id);
    bool is_kept = false;
    if (kept) {
        kept->used_ns = now_ns;
        objects->bytes -= kept->block_size;
        objects->live_bytes -= live_resource_bytes(kept);
        is_kept = merge(kept, object);
        objects->bytes += kept->block_size;
        objects->live_bytes += live_resource_bytes(kept);
    }
    objects->has_lost_one |= !is_kept;
    if (!is_kept && is_resource)
        lose_memory(objects, object, now_ns);
}

void kept_objects_hold(struct kept_objects *objects, uint64_t id, int change, uint64_t now_ns)
{
    struct kept_object *kept = change > 0 ? find_or_add(objects, id, now_ns) : find(objects, id);
    if (!kept || (change < 0 && kept->holds == 0))
        return;
    kept->holds += (uint32_t)change;
    kept->was_held = true;
    kept->used_ns = now_ns;
}

void kept_objects_use(struct kept_objects *objects, uint64_t id, uint64_t now_ns)
{
    struct kept_object *kept = find(objects, id);
    if (kept)
        kept->used_ns = now_ns;
}

static bool is_part_of_pipeline(enum capture_object_type type)
{
    return type == CAPTURE_OBJECT_PIPELINE || type == CAPTURE_OBJECT_STAGE ||
           type == CAPTURE_OBJECT_MODULE;
}

static bool lives_while_held(enum capture_object_type type)
{
    return is_part_of_pipeline(type) || type == CAPTURE_OBJECT_SHADER ||
           type == CAPTURE_OBJECT_SWAPCHAIN || type == CAPTURE_OBJECT_RECORDING ||
           type == CAPTURE_OBJECT_RENDER_PASS;
}

/* It is empty if the object is NULL or lacks the attribute. */
static struct cursor numbers_of(const struct kept_object *kept, enum attribute_key key)
{
    const struct attribute *attribute = kept ? attribute_of(&kept->object, key) : NULL;
    return attribute ? cursor_over(attribute->bytes, attribute->size) : (struct cursor){0};
}

/*
 * Nothing holds a set of shader objects, and a draw that gets no scope does not show its use. It is
 * a pipeline that may run for as long as the shaders of all its stages exist.
 */
static bool has_live_shaders(const struct kept_objects *objects, const struct kept_object *pipeline)
{
    struct cursor stages = numbers_of(pipeline, ATTRIBUTE_OBJECTS);
    bool all_live = cursor_has_more(&stages);
    while (all_live && cursor_has_more(&stages)) {
        struct cursor uses = numbers_of(find(objects, take_number(&stages)), ATTRIBUTE_OBJECTS);
        const struct kept_object *shader = find(objects, take_number(&uses));
        all_live = shader && shader->holds > 0;
    }
    return all_live;
}

static bool is_alive(const struct kept_objects *objects, const struct kept_object *kept)
{
    if (kept->holds > 0)
        return true;
    if (!lives_while_held(kept->object.type))
        return !attribute_of(&kept->object, ATTRIBUTE_DESTROYED);
    return kept->object.type == CAPTURE_OBJECT_PIPELINE && !kept->was_held &&
           has_live_shaders(objects, kept);
}

static void mark_needed(struct kept_objects *objects, struct kept_object *kept)
{
    if (!kept || kept->is_needed)
        return;
    kept->is_needed = true;
    for (struct cursor ids = numbers_of(kept, ATTRIBUTE_OBJECTS); cursor_has_more(&ids);)
        mark_needed(objects, find(objects, take_number(&ids)));
    struct cursor spans = numbers_of(kept, ATTRIBUTE_SHADER_SPANS);
    for (size_t i = 0; cursor_has_more(&spans); i++) {
        uint64_t number = take_number(&spans);
        if (i % 3 == 0)
            mark_needed(objects, find(objects, number));
    }
}

void kept_objects_sweep(struct kept_objects *objects, uint64_t from_ns, uint64_t until_ns)
{
    struct kept_object *list = objects->list.items;
    objects->live_bytes = 0;
    for (size_t i = 0; i < objects->list.count; i++) {
        bool lives = is_alive(objects, &list[i]);
        objects->live_bytes += lives ? ENTRY_BYTES + list[i].block_size : 0;
        bool is_too_new = list[i].added_ns > until_ns && lives_while_held(list[i].object.type);
        if (lives || (list[i].used_ns >= from_ns && !is_too_new))
            mark_needed(objects, &list[i]);
    }

    size_t count = 0;
    for (size_t i = 0; i < objects->list.count; i++) {
        if (list[i].is_needed) {
            list[i].is_needed = false;
            list[count++] = list[i];
            continue;
        }
        objects->has_forgotten_pipeline |=
            list[i].object.attributes && is_part_of_pipeline(list[i].object.type);
        objects->bytes -= ENTRY_BYTES + list[i].block_size;
        memory_free((void *)list[i].object.attributes);
    }
    objects->swept_bytes = objects->bytes;
    if (count == objects->list.count)
        return;
    objects->list.count = count;
    /* The index does not have to grow for fewer items, so this cannot fail. */
    hash_index_clear(&objects->index);
    for (uint32_t i = 0; i < count; i++)
        hash_index_add(&objects->index, hash_number(list[i].object.id), i);
}

/* Tells readers from when on the figures of memory would be too low. */
static void write_heaps(const struct capture_object *object, uint64_t lost_ns,
                        struct capture_writer *writer)
{
    struct memory_heaps heaps;
    memory_heaps_read(object, &heaps);
    if (!heaps.losses.stopped_ns || lost_ns < heaps.losses.stopped_ns)
        heaps.losses.stopped_ns = lost_ns;
    memory_heaps_write(writer, object->id, &heaps);
}

void kept_objects_write(const struct kept_objects *objects, struct capture_writer *writer)
{
    for (size_t i = 0; i < objects->list.count; i++) {
        const struct capture_object *object = &objects->list.items[i].object;
        if (object->type == CAPTURE_OBJECT_HEAPS && objects->memory_lost_ns)
            write_heaps(object, objects->memory_lost_ns, writer);
        else if (object->attributes)
            capture_writer_object(writer, object);
    }
}
