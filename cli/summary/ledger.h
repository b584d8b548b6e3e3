/*
 * Sums of the measured counters over frames, one account for each thing that is tallied.
 *
 * Where counter passes rotate, each frame has only some of the counters. Setting one frame's value
 * beside another's is right only if both did the same work, so each entry then comes with a hash
 * of its structure, and sums are kept apart by structure. A rotating counter's mean is taken over
 * the structures that every pass has seen, each weighted alike for all counters.
 */
#pragma once

#include "cli/summary/index.h"
#include "cli/summary/summary.h"

struct ledger_sums {
    uint64_t frames;
    /* Until the ledger is closed, `mean` is a sum and `frames` counts those without a value. */
    struct tally *tallies;
};

struct account {
    struct ledger_sums sums;
    uint64_t unjoined_frames; /* once closed: those that the rotating counters leave out */
    uint32_t first_variant;
    bool in_first_frame;
};

/* Start with all zeros but `width`, `rotates` and `room`. */
struct ledger {
    uint32_t width; /* measured columns */
    bool rotates;
    size_t room; /* bytes that may still go to variants */
    ARRAY(struct account) accounts;
    ARRAY(struct variant) variants;
    struct index variant_index;
    struct arena arena;
};

void ledger_finish(struct ledger *ledger);

/* `tallies` has `width` items and outlives the ledger. SUMMARY_NONE when memory runs out. */
uint32_t ledger_open(struct ledger *ledger, struct tally *tallies);
/* Adds one frame's values, NaN where absent. False when memory runs out. */
bool ledger_post(struct ledger *ledger, uint32_t account, const double *values, uint32_t structure,
                 bool first_frame);
/* Turns the sums of every account into means. */
void ledger_close(struct ledger *ledger);
