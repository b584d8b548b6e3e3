/* The program's calls with their named values, as `export --table calls` and the traces show them.
 */
#pragma once

#include "cli/analysis/scopes/stream.h"

enum call_field_id {
    CALL_FIELD_FRAME,
    CALL_FIELD_THREAD,
    CALL_FIELD_THREAD_NAME,
    CALL_FIELD_CALL,
    CALL_FIELD_CLASS,
    CALL_FIELD_START,
    CALL_FIELD_END,
    /* A trace has the fields above in a slice's place and name, except the frame. */
    CALL_FIELD_CALLS,
    CALL_FIELD_BUSY,
    CALL_FIELD_RESULT,
    CALL_FIELD_BYTES,
    CALL_FIELD_CREATED,
    CALL_FIELD_CACHE_HITS,
    CALL_FIELD_FEEDBACK,
    CALL_FIELD_PIPELINE,
    CALL_FIELD_EXTENT,
    CALL_FIELD_PRESENT_MODE,
    CALL_FIELD_COUNT,
};

extern const char *const call_field_names[CALL_FIELD_COUNT];

/* All zeros is an absent value. */
struct call_field {
    const char *text;
    bool has_number;
    uint64_t number;
};

/* Walks a capture's calls in the order in which they returned, in step with its frames. */
struct call_walk {
    const struct scope_stream *stream;
    struct call_reader *reader;
    bool is_in_range; /* only the calls of the stream's frames are wanted */
    const struct call *next;
    struct call_field fields[CALL_FIELD_COUNT]; /* of the current call */
    char pipeline[SCOPE_NAME_MAX + 1], extent[2 * sizeof("18446744073709551615")];
    char result[sizeof("-2147483648")];
};

/* Returns false when memory runs out. Finish the walk either way. */
bool call_walk_init(struct call_walk *walk, const struct scope_stream *stream);
/* Returns false if memory has run out on the way. */
bool call_walk_finish(struct call_walk *walk);
/*
 * Goes to the next call that returned by the end of `frame`, or returns false. Pass each frame in
 * turn, and then NULL for the calls after the last one.
 */
bool call_walk_next(struct call_walk *walk, const struct scope_frame *frame);
/* Sets the fields of any call, except its frame and its thread's name. It needs only `stream`. */
void call_walk_describe(struct call_walk *walk, const struct call *call);
