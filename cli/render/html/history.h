/*
 * The cost of each path and pipeline in each frame, for the history that the page draws of a row.
 *
 * All rows share one series of slots. A slot starts as one frame. Whenever there are too many
 * slots, or too many for the number of rows, neighbours are merged and keep their costliest frame.
 */
#pragma once

#include "cli/analysis/scopes/stream.h"
#include "cli/analysis/summary/summary.h"
#include "cli/support/json_writer.h"
#include "common/util/hash_index.h"

struct history_slot {
    double value; /* NaN if the row has none in these frames */
    uint64_t frame;
};

struct history_row {
    const char *pipeline; /* NULL for a path */
    bool is_in_frame;
    double sum; /* in the current frame */
    struct history_slot *slots;
};

struct row_ids {
    ARRAY(uint32_t) rows; /* by the stream's id; SUMMARY_NONE if not seen yet */
};

/* Initialize with zeros. All frames must come from one summary and stream. */
struct html_history {
    const char *counter; /* the time, or what stands for it in a run without times */
    uint32_t column;
    ARRAY(struct history_row) rows;
    ARRAY(uint32_t) rows_in_frame;
    struct row_ids paths, pipelines;
    struct hash_index pipelines_by_name;
    struct arena arena;
    uint32_t slot_count;
    unsigned shift; /* a slot holds 1 << shift frames */
    uint64_t frames;
};

void html_history_finish(struct html_history *history);
/* Adds a frame, or the next part of one. Returns false when memory runs out. */
bool html_history_add(struct html_history *history, const struct summary *summary,
                      const struct scope_stream *stream, const struct scope_frame *frame);

/* Returns the number of a path's line, or SUMMARY_NONE if it has no history. */
uint32_t html_history_of_path(const struct html_history *history, uint32_t stream_id);
/* Adds a member with the counter, and with the name and the line of each pipeline that ran. */
void html_history_put_index(const struct html_history *history, struct json_writer *json);
/* Writes a line for each row: an array with the index, frame and value of each filled slot. */
void html_history_write_lines(const struct html_history *history, struct text *out);
