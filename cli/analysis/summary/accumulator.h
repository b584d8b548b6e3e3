/*
 * Sums the measured counters over frames, in one row for each path or part of a group.
 *
 * When counter passes rotate, each frame has only some of the counters. A counter from one frame
 * may be combined with a counter from another only if both frames did the same work. So the values
 * then come with a hash of that work (the workload), and a row also keeps separate sums for each
 * workload. The mean of a rotating counter covers only the workloads that every counter pass has
 * measured, and it weights each of them by its number of frames, equally for all counters.
 *
 * A run that counts shaders must also serve a program whose work changes in every frame. There the
 * frames of all other workloads are pooled, and count as one more if together they have every
 * counter.
 */
#pragma once

#include "cli/analysis/summary/summary.h"
#include "common/util/hash_index.h"

struct accumulator_sums {
    uint64_t frames;
    /* For each column, `mean` holds the sum, and `frames` counts the frames WITHOUT a value. */
    struct column_stats *by_column;
};

struct accumulator_row {
    struct accumulator_sums sums;
    uint32_t first_workload;
    bool in_first_frame;
};

/* To start one, set the fields up to `bytes_left`, and zero the rest. */
struct accumulator {
    uint32_t column_count; /* measured columns only */
    bool rotates;          /* there is more than one counter pass */
    bool pools_unmatched;
    size_t bytes_left; /* for workloads; frames of further ones count as unmatched */
    ARRAY(struct accumulator_row) rows;
    ARRAY(struct workload_sums) workloads;
    struct hash_index workload_index;
    struct arena arena;
};

void accumulator_finish(struct accumulator *accumulator);

/*
 * Adds a row that keeps its sums in `storage`, which has `column_count` items and outlives the
 * accumulator. Returns the row's index, or SUMMARY_NONE when memory runs out.
 */
uint32_t accumulator_add_row(struct accumulator *accumulator, struct column_stats *storage);
/* Adds one frame's values, which are NaN where absent. Returns false when memory runs out. */
bool accumulator_add(struct accumulator *accumulator, uint32_t row, const double *values,
                     uint32_t workload, bool first_frame);
/*
 * Writes the means of a row, and returns the number of frames whose workload some counter pass has
 * not measured. `means` may be the row's own storage, in which case the row must not be used again.
 */
uint64_t accumulator_means(struct accumulator *accumulator, uint32_t row,
                           struct column_stats *means);
