/*
 * Writes one frame's scopes, submits and threads as a line of JSON for the HTML page. Scopes and
 * calls are arrays and not objects, to keep the page small; page/frame_data.js names their fields.
 */
#pragma once

#include "cli/analysis/scopes/stream.h"
#include "cli/analysis/summary/summary.h"
#include "cli/render/lanes.h"
#include "cli/support/json_writer.h"

/* Once a frame's JSON reaches this size, its remaining scopes are counted but not written. */
#define TIMELINE_BYTES_MAX ((size_t)4 << 20)

/* A JSON array that stays open while a frame is read, because a large frame arrives in parts. */
struct timeline_list {
    struct text text;
    struct json_writer json;
};

/* Initialize with zeros, and do not move it. All frames must come from one summary and stream. */
struct html_timeline {
    const struct summary *summary;
    const struct scope_column *columns; /* the stream's columns */
    uint32_t *sources; /* maps each measured column of the summary to the stream's column */
    struct column_stats *by_column; /* one scope's values, in the form that formulas take */

    struct timeline_list scopes, calls;
    struct text line;
    struct json_writer json; /* writes `line`, whose object stays open while a frame is read */
    ARRAY(struct lanes) queues;
    struct lanes call_lanes;
    uint64_t omitted; /* the scopes of this frame that did not fit */
    bool failed;
};

/*
 * Adds a frame, or the next part of one. Each scope gets a value for each column of the summary.
 * Only the summary's columns are read, so the summary may still be under construction.
 */
void html_timeline_add(struct html_timeline *timeline, const struct summary *summary,
                       const struct scope_stream *stream, const struct scope_frame *frame);
/* Returns the frame's line, which is valid until the next call, or NULL if memory ran out. */
const char *html_timeline_end_frame(struct html_timeline *timeline);
void html_timeline_finish(struct html_timeline *timeline);
