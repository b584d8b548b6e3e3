/*
 * Turns a capture into a trace: tracks of nested slices, flows (arrows) between slices, and
 * counters over time.
 *
 * This module decides what a trace holds, so that all formats hold the same. A format only encodes
 * it, through struct trace_format. Nothing but the lanes is kept from one frame to the next, so
 * memory does not grow with the length of the capture.
 */
#pragma once

#include "cli/analysis/scopes/input.h"
#include "cli/support/text.h"

/* A track of the trace is one lane (lanes.h) of the submits, a thread, the frames or a queue. */
struct trace_track {
    uint32_t id;         /* tracks are numbered from 0, in the order in which they are written */
    uint32_t sort_index; /* viewers put lower values nearer the top */
    const char *name;
};

/* One end of a flow. Either end may be the earlier, because the GPU runs behind the CPU. */
struct trace_flow_end {
    uint64_t id;
    uint32_t track;
    uint64_t begin_ns;
};

#define TRACE_KEYS_MAX (CATALOG_COUNTERS_MAX + 48)

/* A named value that a viewer shows for a selected slice. */
struct trace_arg {
    const char *name;
    uint32_t key;     /* identifies the name in the whole trace; below TRACE_KEYS_MAX */
    const char *text; /* NULL if the value is a number */
    const struct scope_column *column; /* gives a counter's type; if NULL, the number is unsigned */
    union scope_value number;
};

struct trace_slice {
    uint32_t track;
    /* The slice lies inside the track's latest slice at each lower depth. All others have ended. */
    uint32_t depth;
    uint64_t begin_ns, end_ns;
    const char *name;
    const char *category;  /* the same at both ends of a flow, as Chrome's format demands */
    uint64_t pending_flow; /* the id of a flow whose other end is written later, or 0 */
    size_t flow_count;
    const struct trace_flow_end *flows; /* the other ends, which were written earlier */
    size_t arg_count;
    const struct trace_arg *args;
};

/* The encoder of one format. It reports a failure in `out->error`. Names may hold any bytes. */
struct trace_format {
    /* Returns NULL when memory runs out. `out` and `stream` outlive the writer. */
    void *(*create)(struct text *out, const struct scope_stream *stream, const char *title);
    void (*track)(void *writer, const struct trace_track *track);
    void (*slice)(void *writer, const struct trace_slice *slice);
    void (*counter)(void *writer, uint32_t column, uint64_t time_ns, union scope_value value);
    /* Writes the end of the trace, and frees the writer. */
    void (*destroy)(void *writer);
};

/* Reads the input to its end. Any failure, including lack of memory, sets `out->error`. */
void trace_write(const struct trace_format *format, struct input *input, struct text *out);
/* These call trace_write() with the formats of `vktally export`. */
void trace_write_chrome(struct input *input, struct text *out);
void trace_write_perfetto(struct input *input, struct text *out);
