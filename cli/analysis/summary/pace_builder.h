/*
 * Fills a summary's `pace` from the frames' calls and from when their command buffers ran.
 *
 * A frame's work often runs during later frames. So a frame is judged by what the GPU did while it
 * lasted, whichever frame that work belongs to.
 */
#pragma once

#include "cli/analysis/scopes/stream.h"
#include "cli/analysis/summary/summary.h"

struct pace_builder;

/* The summary has its shape. Both must outlive the result, which is NULL if memory runs out. */
struct pace_builder *pace_builder_create(struct summary *summary,
                                         const struct scope_stream *stream);
/* Accepts NULL. */
void pace_builder_destroy(struct pace_builder *builder);

/* These two return false when memory runs out. */

/* Adds a frame or its next part, also one of the start-up or one that a budget left out. */
bool pace_builder_add(struct pace_builder *builder, const struct scope_frame *frame);
/* The summary has its frame times. */
bool pace_builder_close(struct pace_builder *builder);
