#include "cli/summary/index.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "layer/util/memory.h"

void index_finish(struct index *index)
{
    memory_free(index->slots);
    *index = (struct index){0};
}

static void place(struct index_slot *slots, uint32_t size, struct index_slot slot)
{
    uint32_t position = slot.hash & (size - 1);
    while (slots[position].item != 0)
        position = (position + 1) & (size - 1);
    slots[position] = slot;
}

bool index_add(struct index *index, uint32_t hash, uint32_t item)
{
    if (index->count >= index->size / 2) {
        uint32_t size = index->size ? 2 * index->size : 64;
        struct index_slot *slots = memory_alloc(size, sizeof(*slots));
        if (!slots)
            return false;
        for (uint32_t i = 0; i < index->size; i++) {
            if (index->slots[i].item != 0)
                place(slots, size, index->slots[i]);
        }
        memory_free(index->slots);
        index->slots = slots;
        index->size = size;
    }
    place(index->slots, index->size, (struct index_slot){hash, item + 1});
    index->count++;
    return true;
}

uint32_t index_hash_name(uint32_t seed, const char *name)
{
    return (uint32_t)XXH3_64bits_withSeed(name, strlen(name), seed);
}
