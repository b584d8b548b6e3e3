/* A hash index into an array that its owner keeps. It stores hashes; the owner compares keys. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define INDEX_NONE UINT32_MAX

/* All zeros is an empty index. */
struct index {
    struct index_slot {
        uint32_t hash;
        uint32_t item; /* plus one; 0 in a free slot */
    } * slots;
    uint32_t size, count;
};

void index_finish(struct index *index);
/* False when memory runs out. */
bool index_add(struct index *index, uint32_t hash, uint32_t item);

uint32_t index_hash_name(uint32_t seed, const char *name);

static inline uint32_t index_hash_number(uint64_t number)
{
    number = (number ^ number >> 31) * UINT64_C(0x9E3779B97F4A7C15);
    return (uint32_t)(((number ^ number >> 29) * UINT64_C(0xBF58476D1CE4E5B9)) >> 32);
}

/* The next item with this hash, or INDEX_NONE. Start `step` at 0. */
static inline uint32_t index_next(const struct index *index, uint32_t hash, uint32_t *step)
{
    while (index->size > 0) {
        struct index_slot slot = index->slots[(hash + (*step)++) & (index->size - 1)];
        if (slot.item == 0)
            break;
        if (slot.hash == hash)
            return slot.item - 1;
    }
    return INDEX_NONE;
}
