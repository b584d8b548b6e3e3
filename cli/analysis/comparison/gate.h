/*
 * A gate is one `--fail-above COUNTER=LIMIT[@PATTERN]`: a limit on how much a counter may grow per
 * frame, in the steady frames and in the start-up, or in the whole run. If data that could fail the
 * gate is missing, or the verdict depends on how the runs were cut, the result is undecided rather
 * than passed, so that a broken capture does not turn a CI job green.
 */
#pragma once

#include "cli/analysis/comparison/change.h"
#include "cli/analysis/comparison/compared_runs.h"
#include "cli/analysis/comparison/gate_shaders.h"

/* From best to worst. */
enum gate_result {
    GATE_PASSED,
    GATE_FAILED,
    GATE_UNDECIDED,
};

/* What a gate found in one part of the runs. */
struct gate_evidence {
    enum run_part part;
    const struct comparison *comparison;
    const struct compared_counter *counter;
    uint32_t node;             /* the path that grew most; among those that failed, if any did */
    struct change change;      /* at `node` */
    uint64_t compared, failed; /* numbers of paths */
};

struct gate {
    /* Filled by gate_parse(). */
    const char *text;    /* as the user wrote it */
    char *buffer;        /* a copy of `text`, which `name` and `pattern` point into */
    const char *name;    /* of the counter */
    const char *pattern; /* NULL: the frame, or each render pass for a counter such as overdraw */
    double limit;        /* a share of the base's value if `relative`, else in the counter's unit */
    bool relative;
    enum counter_unit unit; /* the unit that the limit's suffix implies; UNIT_COUNT for any */

    /* Filled by gate_judge(). */
    enum gate_result result;
    struct gate_evidence evidence; /* unless it is undecided */
    struct gate_shaders shaders;   /* of a failed gate */
    char *message;                 /* the evidence, or why it is undecided; names are not escaped */
};

/*
 * Start with a zeroed gate, and call gate_finish() even after a failure. gate_parse() and
 * gate_judge() print an error before they return false; a gate that fails is not such an error.
 */
bool gate_parse(struct gate *gate, const char *text);
bool gate_judge(struct gate *gate, const struct compared_runs *runs);
void gate_finish(struct gate *gate);

/* "passed", "failed" or "undecided". */
const char *gate_result_name(enum gate_result result);
