/*
 * Cuts the payload of a chunk down to a part of the run, without decoding its events. That works
 * because each fragment starts with an empty history.
 */
#pragma once

#include "common/format/format.h"

struct capture_excerpt {
    uint64_t first_sequence, end_sequence; /* the records from the first, and before the end */
    uint64_t from_ns; /* the calls that returned after this, on CLOCK_MONOTONIC */
};

/*
 * Both append to `at` and return the new end. The payload must be one that an encoder has made; for
 * the second, of thread records alone, whose times are relative to `start_ns`. That one may grow by
 * a few bytes, for which such a chunk always has room.
 */
uint8_t *excerpt_of_records(uint8_t *at, const uint8_t *payload, size_t size,
                            const struct capture_excerpt *excerpt);
uint8_t *excerpt_of_thread_records(uint8_t *at, const uint8_t *payload, size_t size,
                                   const struct capture_excerpt *excerpt, uint64_t start_ns);
