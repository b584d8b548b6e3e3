/* Converts between common/model/device_memory.h and a capture's objects and thread records. */
#pragma once

#include "common/model/device_memory.h"

struct capture_writer;

/* An object's attributes, in groups that change at different times. */
enum memory_part {
    MEMORY_PART_CREATION = 1 << 0,
    MEMORY_PART_NAME = 1 << 1,
    MEMORY_PART_BINDINGS = 1 << 2,
    MEMORY_PART_FLAGS = 1 << 3,
    MEMORY_PART_END = 1 << 4,
};

/* `parts` is a mask of enum memory_part. */
void memory_object_write(struct capture_writer *writer, const struct memory_object *object,
                         unsigned parts);
/* Applies the attributes of `update` to `object`, except its name. */
void memory_object_update(struct memory_object *object, const struct capture_object *update);

void memory_heaps_write(struct capture_writer *writer, uint64_t id,
                        const struct memory_heaps *heaps);
void memory_heaps_read(const struct capture_object *object, struct memory_heaps *heaps);

void budget_sample_write(struct capture_writer *writer, const struct budget_sample *sample);
/* Returns false for another type of record. */
bool budget_sample_read(const struct thread_record *record, struct budget_sample *sample);
