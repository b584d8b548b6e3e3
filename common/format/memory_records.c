#include "common/format/memory_records.h"

#include <string.h>

#include "common/format/attribute.h"
#include "common/format/writer.h"
#include "common/util/memory.h"

#define BINDING_NUMBERS (1 + 3 * MEMORY_PLANES_MAX)
/* No object or record here has more numbers than a sample of the budget. */
#define NUMBERS_MAX (3 * MEMORY_HEAPS_MAX)

struct memory_attributes {
    size_t count, size;
    struct attribute items[ATTRIBUTE_KEY_COUNT];
    uint8_t storage[NUMBERS_MAX * VARINT_SIZE_MAX];
};

static void add_numbers(struct memory_attributes *list, enum attribute_key key,
                        const uint64_t *numbers, size_t count)
{
    list->items[list->count] =
        attribute_from_numbers(key, numbers, count, list->storage + list->size);
    list->size += list->items[list->count++].size;
}

static void add_creation(struct memory_attributes *list, const struct memory_object *object)
{
    add_numbers(list, ATTRIBUTE_CREATED, &object->created_ns, 1);
    if (object->type == CAPTURE_OBJECT_MEMORY)
        add_numbers(list, ATTRIBUTE_MEMORY_TYPE, (uint64_t[]){object->heap, object->properties}, 2);
    else
        add_numbers(list, ATTRIBUTE_USAGE, &object->usage, 1);
    if (object->type != CAPTURE_OBJECT_IMAGE) {
        add_numbers(list, ATTRIBUTE_SIZE, &object->size, 1);
        return;
    }
    const uint32_t *extent = object->extent;
    add_numbers(list, ATTRIBUTE_EXTENT, (uint64_t[]){extent[0], extent[1], extent[2]}, 3);
    add_numbers(list, ATTRIBUTE_IMAGE,
                (uint64_t[]){object->format, object->levels, object->layers, object->samples}, 4);
}

static void add_bindings(struct memory_attributes *list, const struct memory_object *object)
{
    uint64_t numbers[BINDING_NUMBERS] = {object->bound_ns - object->created_ns}, *at = numbers + 1;
    for (uint32_t i = 0; i < object->binding_count; i++) {
        *at++ = object->bindings[i].memory;
        *at++ = object->bindings[i].offset;
        *at++ = object->bindings[i].size;
    }
    add_numbers(list, ATTRIBUTE_BINDINGS, numbers, (size_t)(at - numbers));
}

void memory_object_write(struct capture_writer *writer, const struct memory_object *object,
                         unsigned parts)
{
    struct memory_attributes list;
    list.count = list.size = 0;
    const char *name = object->name ? object->name : "";
    if (parts & MEMORY_PART_CREATION)
        add_creation(&list, object);
    if (parts & MEMORY_PART_NAME)
        list.items[list.count++] = (struct attribute){ATTRIBUTE_NAME, strlen(name), name};
    if (parts & MEMORY_PART_BINDINGS)
        add_bindings(&list, object);
    if (parts & MEMORY_PART_FLAGS)
        add_numbers(&list, ATTRIBUTE_MEMORY_FLAGS, (uint64_t[]){object->flags}, 1);
    if (parts & MEMORY_PART_END)
        add_numbers(&list, ATTRIBUTE_DESTROYED, &object->destroyed_ns, 1);
    capture_writer_object(
        writer, &(struct capture_object){object->id, object->type, list.count, list.items});
}

/* Returns how many numbers the attribute has, and sets the others of `capacity` to 0. */
static size_t read_numbers(const struct capture_object *object, enum attribute_key key,
                           uint64_t *numbers, size_t capacity)
{
    const struct attribute *attribute =
        attribute_find(object->attributes, object->attribute_count, key);
    if (!attribute)
        return 0;
    memset(numbers, 0, capacity * sizeof(*numbers));
    return attribute_to_numbers(attribute, numbers, capacity);
}

void memory_object_update(struct memory_object *object, const struct capture_object *update)
{
    uint64_t numbers[BINDING_NUMBERS];
    read_numbers(update, ATTRIBUTE_CREATED, &object->created_ns, 1);
    read_numbers(update, ATTRIBUTE_DESTROYED, &object->destroyed_ns, 1);
    read_numbers(update, ATTRIBUTE_SIZE, &object->size, 1);
    read_numbers(update, ATTRIBUTE_USAGE, &object->usage, 1);
    if (read_numbers(update, ATTRIBUTE_MEMORY_FLAGS, numbers, 1))
        object->flags = (uint32_t)numbers[0];
    if (read_numbers(update, ATTRIBUTE_MEMORY_TYPE, numbers, 2)) {
        object->heap = (uint32_t)numbers[0];
        object->properties = (uint32_t)numbers[1];
    }
    if (read_numbers(update, ATTRIBUTE_EXTENT, numbers, ARRAY_LENGTH(object->extent))) {
        for (size_t i = 0; i < ARRAY_LENGTH(object->extent); i++)
            object->extent[i] = (uint32_t)numbers[i];
    }
    if (read_numbers(update, ATTRIBUTE_IMAGE, numbers, 4)) {
        object->format = (uint32_t)numbers[0];
        object->levels = (uint32_t)numbers[1];
        object->layers = (uint32_t)numbers[2];
        object->samples = (uint32_t)numbers[3];
    }
    size_t count = read_numbers(update, ATTRIBUTE_BINDINGS, numbers, BINDING_NUMBERS);
    if (count == 0)
        return;
    object->bound_ns = object->created_ns + numbers[0];
    object->binding_count = 0;
    for (size_t at = 1; at + 3 <= count; at += 3)
        object->bindings[object->binding_count++] =
            (struct memory_binding){numbers[at], numbers[at + 1], numbers[at + 2]};
}

void memory_heaps_write(struct capture_writer *writer, uint64_t id,
                        const struct memory_heaps *heaps)
{
    struct memory_attributes list = {0};
    uint64_t numbers[2 * MEMORY_HEAPS_MAX], *at = numbers;
    for (uint32_t i = 0; i < heaps->count; i++) {
        *at++ = heaps->heaps[i].size;
        *at++ = heaps->heaps[i].flags;
    }
    add_numbers(&list, ATTRIBUTE_HEAPS, numbers, (size_t)(at - numbers));
    const struct memory_losses *losses = &heaps->losses;
    add_numbers(&list, ATTRIBUTE_LOSSES,
                (uint64_t[]){losses->forgotten, losses->forgotten_ns, losses->stopped_ns}, 3);
    capture_writer_object(
        writer, &(struct capture_object){id, CAPTURE_OBJECT_HEAPS, list.count, list.items});
}

void memory_heaps_read(const struct capture_object *object, struct memory_heaps *heaps)
{
    uint64_t numbers[2 * MEMORY_HEAPS_MAX];
    size_t count = read_numbers(object, ATTRIBUTE_HEAPS, numbers, ARRAY_LENGTH(numbers));
    *heaps = (struct memory_heaps){0};
    for (size_t at = 0; at + 2 <= count; at += 2) {
        heaps->heaps[heaps->count].size = numbers[at];
        heaps->heaps[heaps->count++].flags = (uint32_t)numbers[at + 1];
    }
    if (read_numbers(object, ATTRIBUTE_LOSSES, numbers, 3))
        heaps->losses = (struct memory_losses){numbers[0], numbers[1], numbers[2]};
}

void budget_sample_write(struct capture_writer *writer, const struct budget_sample *sample)
{
    struct memory_attributes list = {0};
    uint64_t numbers[NUMBERS_MAX], *at = numbers;
    for (uint32_t i = 0; i < sample->count; i++) {
        *at++ = sample->heaps[i].budget;
        *at++ = sample->heaps[i].usage;
        *at++ = sample->heaps[i].allocated;
    }
    add_numbers(&list, ATTRIBUTE_BUDGET, numbers, (size_t)(at - numbers));
    capture_writer_thread_record(writer, &(struct thread_record){THREAD_RECORD_MEMORY_BUDGET, 0,
                                                                 sample->time_ns, sample->time_ns,
                                                                 list.count, list.items});
}

bool budget_sample_read(const struct thread_record *record, struct budget_sample *sample)
{
    const struct attribute *attribute =
        attribute_find(record->attributes, record->attribute_count, ATTRIBUTE_BUDGET);
    if (record->type != THREAD_RECORD_MEMORY_BUDGET || !attribute)
        return false;
    uint64_t numbers[NUMBERS_MAX];
    size_t count = attribute_to_numbers(attribute, numbers, ARRAY_LENGTH(numbers));
    *sample = (struct budget_sample){.time_ns = record->end_ns};
    for (size_t at = 0; at + 3 <= count; at += 3)
        sample->heaps[sample->count++] =
            (struct heap_budget){numbers[at], numbers[at + 1], numbers[at + 2]};
    return true;
}
