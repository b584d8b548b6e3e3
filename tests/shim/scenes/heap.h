/*
 * The program's malloc, calloc, realloc and pthread_create, which fail on request for callers
 * inside one library. They stand in the executable, not in a preloaded library, so they also
 * precede a sanitizer's.
 */
#pragma once

#include <stdbool.h>

/* Loads the library for good. */
void heap_watch(const char *library);
/* From now on its allocations count from 1, and `count` of them fail, from the `first` on. */
void heap_fail(unsigned long first, unsigned long count);
/* Whether any has failed since. */
bool heap_has_failed(void);
/* From now on it can start no thread. */
void heap_refuse_threads(void);
