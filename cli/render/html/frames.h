/*
 * Collects the HTML report's data on individual frames while a capture is read.
 *
 * The page must open quickly and the tool's memory must stay bounded, so the data is thinned out as
 * it grows. The chart starts with one point for each frame, and then keeps of every 2, 4, 8...
 * frames the slowest on the GPU and the longest. Timelines start with every frame, and then keep
 * every 2nd, 4th, 8th... frame. The slowest frames after the start-up and the longest frames always
 * keep theirs. The page tells the reader what was left out.
 */
#pragma once

#include "cli/render/html/history.h"

struct html_frames;

/* Returns NULL when memory runs out. */
struct html_frames *html_frames_create(void);
void html_frames_destroy(struct html_frames *frames);

/* The `on_start` callback, which forgets all frames. */
void html_frames_start(void *context);
/* The `on_frame` callback; `context` is the html_frames. Returns false when memory runs out. */
bool html_frames_add(void *context, const struct summary *summary,
                     const struct scope_stream *stream, const struct scope_frame *frame,
                     bool is_left_out);

const struct html_history *html_frames_history(const struct html_frames *frames);
/* Writes the script elements that the page reads. Call it once. False when memory runs out. */
bool html_frames_write(struct html_frames *frames, struct text *out);
