/*
 * How one counter differs between two runs, at each node of their comparison. docs/gating-ci.md
 * gives the rules.
 *
 * Counts repeat exactly, so they are compared as means per frame with no allowance for noise. Times
 * are judged as noise.h says. Either way `values` are what the runs measured.
 */
#pragma once

#include "cli/analysis/comparison/comparison.h"
#include "cli/support/units.h"

enum verdict {
    VERDICT_SAME,
    VERDICT_GREW,
    VERDICT_SHRANK,
    VERDICT_NOISE,          /* the values differ, but noise could explain it */
    VERDICT_TOO_FEW_FRAMES, /* a noisy counter has fewer than NOISE_FRAMES_MIN values */
    VERDICT_UNDEFINED, /* the inputs were measured, but the formula has no value in either run */
    VERDICT_ABSENT,    /* at least one run did not measure it */
};

enum statistic {
    STATISTIC_MEAN, /* over all frames, also those that do not run the path; or a run's total */
    STATISTIC_MEDIAN,
    STATISTIC_P25,
    STATISTIC_MAX,
};

struct change {
    enum verdict verdict;
    enum statistic statistic;
    double values[SIDE_COUNT];
    bool is_estimate; /* a value comes from a sample of the commands */
    /* The increase that noise does not explain, which a gate limits. It may be negative. */
    double growth;
    /* How much less or more it could be, with other frames or on a quiet machine. */
    double doubt_below, doubt_above;
    double noise; /* relative to the base; 0 for a count */

    /* Like `growth`, but without the work that only moved into or out of the node. */
    double net_growth;
    /* The deepest node that has over half of the change in its direction. It may be this one. */
    uint32_t cause;
};

/* Returns a change for each node, for memory_free(). NULL when memory runs out. */
struct change *changes_compute(const struct comparison *comparison,
                               const struct compared_counter *counter);

/* The verdict's word in JSON, such as "grew" or "too_few_frames". */
const char *verdict_name(enum verdict verdict);
/* "mean", "median", "p25" or "max". */
const char *statistic_name(enum statistic statistic);
/* The relative difference as text: "+12.5%", or "new" for growth from zero. */
struct number_text change_percent(const struct change *change);

static inline bool change_is_real(const struct change *change)
{
    return change->verdict == VERDICT_GREW || change->verdict == VERDICT_SHRANK;
}

/* A formula that has no value in one run counts as 0 there. */
static inline double change_difference(const struct change *change)
{
    double base = change->values[SIDE_BASE], new_value = change->values[SIDE_NEW];
    return (isnan(new_value) ? 0 : new_value) - (isnan(base) ? 0 : base);
}

/* Whether a node's change is a part of its parent's. A crossing path's is also in its siblings'. */
static inline bool change_counts_in_parent(const struct comparison *comparison, uint32_t node)
{
    return !comparison_path(comparison, node, comparison_side(comparison, node))->is_crossing;
}

/* Whether a node is shown as a whole, because what it holds only follows from its own change. */
static inline bool change_is_whole(const struct comparison_node *node)
{
    return !node->has_moves &&
           (node->presence != PRESENCE_BOTH || (node->alterations & ALTERED_SIZE) ||
            comparison_node_is_joined(node));
}
