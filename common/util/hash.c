#include "common/util/hash.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed)
{
    return XXH64(bytes, size, seed);
}

uint32_t hash_name(uint32_t seed, const char *name)
{
    return (uint32_t)XXH3_64bits_withSeed(name, strlen(name), seed);
}

uint64_t hash_name_wide(const char *name)
{
    return XXH3_64bits(name, strlen(name));
}
