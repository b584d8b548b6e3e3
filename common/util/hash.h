/* Hash functions. Any thread may call. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* XXH64. Captures use it for checksums and for the names of shaders, so it must never change. */
uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed) __attribute__((nonnull));

/* These are faster, but may change between releases. Use them only for tables in memory. */
uint32_t hash_name(uint32_t seed, const char *name);
/* Wide enough to stand for the text in a comparison. */
uint64_t hash_name_wide(const char *name);

static inline uint32_t hash_number(uint64_t number)
{
    number = (number ^ number >> 31) * UINT64_C(0x9E3779B97F4A7C15);
    return (uint32_t)(((number ^ number >> 29) * UINT64_C(0xBF58476D1CE4E5B9)) >> 32);
}

static inline uint64_t hash_pair(uint64_t first, uint64_t second)
{
    uint64_t value = first * UINT64_C(0x9e3779b97f4a7c15) + second;
    value = (value ^ value >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return value ^ value >> 32;
}
