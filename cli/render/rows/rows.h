/* The formats of `vktally export` that have one row for each scope, or for each call. */
#pragma once

#include <errno.h>

#include "cli/analysis/scopes/input.h"
#include "cli/support/text.h"
#include "common/counters/shipped.h"

/*
 * Each of these reads the input to its end, or until a failure sets `out->error`. The input must
 * make merged paths.
 */
void rows_write_csv(struct input *input, struct text *out);
void rows_write_jsonl(struct input *input, struct text *out);
/* The same for calls, which need no merged paths. */
void rows_write_calls_csv(struct input *input, struct text *out);
void rows_write_calls_jsonl(struct input *input, struct text *out);

/*
 * The number of columns that come before `merged_path` and `grid`. The counters that a later
 * release added follow those two, so that no column of an earlier release moves.
 */
static inline uint32_t rows_leading_columns(const struct scope_stream *stream)
{
    const struct scope_column *columns = scope_stream_columns(stream);
    uint32_t count = scope_stream_column_count(stream);
    while (shipped_is_added(columns[count - 1].counter->index))
        count--;
    return count;
}

/* Returns a path that the stream has spelled. If memory ran out, returns "" and sets `out->error`.
 */
static inline const char *rows_path_or_error(const char *path, struct text *out)
{
    if (!path)
        out->error = ENOMEM;
    return path ? path : "";
}
