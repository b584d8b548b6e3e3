/*
 * The one aggregator: it turns frames of scopes into a summary, for `report`, `diff` and `top`.
 * It sees each frame once, and its memory is bounded. It hands each scope to the statistics of its
 * path (path_totals.h), of its groups (grouping.h) and of its calls (call_table.h).
 */
#pragma once

#include "cli/analysis/summary/options.h"

/* The default limit for the stream's path ids. The builder's memory runs out before that. */
#define SUMMARY_BUILDER_PATHS_MAX (UINT32_C(1) << 18)

struct summary_builder;

/* Returns the options with which to open a stream for a builder. They borrow from `options`. */
struct scope_options summary_builder_stream_options(const struct summary_options *options);

/*
 * Starts to fill an empty summary. The first three arguments must outlive the builder. Returns NULL
 * with `error` set if a definition in the options is wrong or memory runs out.
 */
struct summary_builder *summary_builder_create(struct summary *summary, struct scope_stream *stream,
                                               const struct summary_options *options,
                                               struct counter_error *error);
/* Accepts NULL. */
void summary_builder_destroy(struct summary_builder *builder);

/*
 * Whether a frame should be added; ask at its first part. A frame that lacks some of its work
 * would lower the means. The work after the last frame end is used only if there is nothing else.
 */
static inline bool summary_builder_accepts(const struct scope_frame *frame, bool has_frames)
{
    return !(frame->frame->flags & SCOPE_INCOMPLETE) && !frame->is_unsampled &&
           (frame->ended || !has_frames);
}

/* The functions below return false or NULL when memory runs out. */

/* Adds a frame, or the next part of one. */
bool summary_builder_add(struct summary_builder *builder, const struct scope_frame *frame);
/* The same for a frame that counts only in the statistics for each call of a pipeline. */
bool summary_builder_add_calls(struct summary_builder *builder, const struct scope_frame *frame);
/* Adds only how long a frame lasted, which is all that a budget leaves of an unsampled one. */
bool summary_builder_add_length(struct summary_builder *builder, const struct scope_frame *frame);
/*
 * Counts a frame for the peak of `compile_ns`, also one that the statistics leave out, since a gate
 * on compiling must see every frame. Frame 0 never counts: it has the program's loading.
 */
void summary_builder_add_compiling(struct summary_builder *builder,
                                   const struct scope_frame *frame);
/*
 * Returns a summary of the frames so far; more can be added afterwards. Its paths have the same
 * means and shares that summary_builder_close() would give now, but it has no quantiles, groups or
 * slow frames. The builder owns it, and it is valid until the next call on the builder.
 */
const struct summary *summary_builder_snapshot(struct summary_builder *builder);
/* Finishes the summary. After this the builder can only be destroyed. */
bool summary_builder_close(struct summary_builder *builder);
