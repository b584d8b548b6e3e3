/*
 * Reads the calls that block or take long (common/model/calls.h) in the order in which they
 * returned. It holds only those between the caller's position and the next `calls_kept` record.
 *
 * One thread at a time may use a reader.
 */
#pragma once

#include "common/format/file.h"
#include "common/model/calls.h"

/* The most calls that are held at once. The stretch of time of any further ones is unknown. */
#define CALL_READER_HELD_MAX (1 << 18)

/* The calls that returned after `begin_ns` and up to `end_ns`, on CLOCK_MONOTONIC. */
struct call_list {
    uint64_t begin_ns, end_ns;
    bool is_complete; /* false if the capture may lack some of them */
    size_t count;
    const struct call *items; /* by rising `end_ns` */
};

struct call_reader;

/* `file` must outlive the reader. Returns NULL when memory runs out. */
struct call_reader *call_reader_create(const struct capture_file *file);
/* Accepts NULL. */
void call_reader_destroy(struct call_reader *reader);

/* What these two return is valid until the next call on the reader, which never goes back. */
struct call_list call_reader_take(struct call_reader *reader, uint64_t begin_ns, uint64_t end_ns);
/* Walks all remaining calls, also those outside any frame. Returns NULL after the last. */
const struct call *call_reader_next(struct call_reader *reader);

/* The latest name that has been read for a thread, or "". It may hold any bytes. */
const char *call_reader_thread_name(const struct call_reader *reader, uint32_t thread);
bool call_reader_is_out_of_memory(const struct call_reader *reader);
