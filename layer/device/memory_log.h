/*
 * Follows the program's device memory.
 *
 * Only allocations count, so resources that share one add nothing. Imported memory belongs to
 * whoever allocated it, and does not count either.
 */
#pragma once

#include <stdatomic.h>

#include "common/model/events.h"

/* All zeros is a device without allocations. */
struct memory_log {
    _Atomic uint64_t allocated_bytes;
    atomic_bool lacks_allocation; /* there was no room to remember one */
};

/* Notes in the record of a call on a queue how much is allocated. */
static inline void memory_log_fill_record(const struct memory_log *log, struct record *record)
{
    record->device_memory_bytes = log->allocated_bytes;
    record->has_memory = !log->lacks_allocation;
}
