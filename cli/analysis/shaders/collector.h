/*
 * Adds up what each shader executed, frame after frame.
 *
 * Where counter passes rotate, a frame may hold both counted and timed command buffers. Its counts
 * would lower the means, so they are left out, as they are from the frame's own counters.
 */
#pragma once

#include "cli/analysis/scopes/stream.h"
#include "cli/analysis/shaders/inventory.h"

struct shader_collector {
    struct shader_table *table;
    struct shader_inventory inventory;
    uint32_t counter_column; /* any of the group `shader`, which a scope has all or none of */
    uint64_t *latest_frames; /* for each shader: the last that had it, counted from 1 */
    bool frame_has_counts;
};

/*
 * Fills the empty `table` with the shaders of a stream that has read its objects. Returns false
 * when memory runs out; finish the collector either way.
 */
bool shader_collector_init(struct shader_collector *collector, struct shader_table *table,
                           const struct scope_stream *stream);
void shader_collector_finish(struct shader_collector *collector);

/* Adds a frame, or the next part of one. */
void shader_collector_add(struct shader_collector *collector, const struct scope_frame *frame);
/* Call it after the last frame, and then sort the table. */
void shader_collector_close(struct shader_collector *collector);
