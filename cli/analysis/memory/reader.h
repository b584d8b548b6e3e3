/*
 * One pass over a capture's allocations, buffers and images. It holds only those that live, so a
 * program that makes and destroys resources in every frame costs it no memory.
 */
#pragma once

#include "common/format/file.h"
#include "common/model/device_memory.h"

/* The functions return false when memory runs out. What they get is valid only during the call. */
struct memory_visitor {
    bool only_allocations;
    /* Gets each object once, at its end; then those that never ended, the oldest first. */
    bool (*object)(void *context, const struct memory_object *object);
    bool (*budget)(void *context, const struct budget_sample *sample); /* may be NULL */
    struct memory_heaps *heaps;                                        /* filled in, unless NULL */
    void *context;
};

/* Damage ends the pass as the end of the file does. Returns false when memory runs out. */
bool memory_read(const struct capture_file *file, const struct memory_visitor *visitor);
