/*
 * The shaders of two runs, side by side. A shader whose code was edited has another hash, and often
 * no name, so it is recognized by what stayed the same. docs/gating-ci.md has the rules.
 */
#pragma once

#include "cli/analysis/comparison/comparison.h"

struct shader_pair {
    const struct shader *shaders[SIDE_COUNT]; /* NULL for a run that lacks it */
    /* Per frame or per run, as the comparison has it. 0 in a counted run that lacks the shader. */
    double amounts[SIDE_COUNT][SHADER_AMOUNT_COUNT]; /* NaN if it was not counted, or not wholly */
};

struct shader_pairs {
    ARRAY(struct shader_pair) list; /* the largest change in instructions first */
};

/*
 * Lists the pairs that differ in their code or their counts. Issued lanes vary between runs of the
 * same work, so they count only `with_issued_lanes`. Returns false when memory runs out.
 */
bool shader_pairs_find_changed(struct shader_pairs *pairs, const struct comparison *comparison,
                               bool with_issued_lanes);

/* The shader of the new run, if that has it. */
static inline const struct shader *shader_pair_latest(const struct shader_pair *pair)
{
    return pair->shaders[SIDE_NEW] ? pair->shaders[SIDE_NEW] : pair->shaders[SIDE_BASE];
}

static inline bool shader_pair_has_other_code(const struct shader_pair *pair)
{
    return pair->shaders[SIDE_BASE] && pair->shaders[SIDE_NEW] &&
           pair->shaders[SIDE_BASE]->module_hash != pair->shaders[SIDE_NEW]->module_hash;
}

/* "appeared", "vanished" or "changed". */
static inline const char *shader_pair_status(const struct shader_pair *pair)
{
    return !pair->shaders[SIDE_BASE]  ? "appeared"
           : !pair->shaders[SIDE_NEW] ? "vanished"
                                      : "changed";
}

/* One side's value of a counter of the group `shader`; `counter` is its index in a catalog. */
double shader_pair_value(const struct shader_pair *pair, enum side side, uint32_t counter);
