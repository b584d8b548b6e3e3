/*
 * Gives the values that were read from counted shaders to the segments that ran them.
 *
 * One rule covers dispatches, render passes, secondaries and suspensions: a read belongs to all the
 * segments that have run the shader since its last read. The last of them gets the counts, and
 * `event_segment.shader_balance` ties them together. Only the worker uses this module.
 */
#pragma once

#include "common/model/events.h"
#include "layer/record/recording.h"

/* The state for one execution. All zeros is an empty one. */
struct shader_tallies {
    struct arena arena;
    struct shader_tally *newest; /* one for each shader so far */
    ARRAY(struct shader_counts) totals;
    uint64_t reads;    /* in the whole run */
    uint32_t why_lost; /* work may have run of which nothing is known, so no later read is valid */
};

/*
 * Call it for a segment that runs the twins of `set`. `values` are its SHADER_COUNTER_COUNT values,
 * or NULL if it has none. They and the event must stay in place until shader_tallies_end().
 */
void shader_tallies_add_segment(struct shader_tallies *tallies, const struct shader_set *set,
                                struct event *segment, uint64_t *values);
/* `values` are those of the shader's plan. They are not used if `why_lost` is set. */
void shader_tallies_add_read(struct shader_tallies *tallies, struct stage_shader *shader,
                             const uint64_t *values, uint32_t why_lost);
/*
 * Sets the record's shaders, which stay valid until the next execution. Segments that no read has
 * followed lose their counts, for the reason `why_unread`.
 */
void shader_tallies_end(struct shader_tallies *tallies, struct record *record, uint32_t why_unread);
/* Call it before each execution. */
void shader_tallies_begin(struct shader_tallies *tallies, const struct recording *layer_recording);
void shader_tallies_finish(struct shader_tallies *tallies);
