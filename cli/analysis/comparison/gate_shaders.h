/* Which shaders account for the growth that failed a gate on a counter of the group `shader`. */
#pragma once

#include "cli/analysis/comparison/shader_pairs.h"

/* A shader that grew, with its values of the gate's counter or of its formula's first input. */
struct gate_shader {
    struct shader_pair pair;
    double values[SIDE_COUNT];
};

struct gate_shaders {
    ARRAY(struct gate_shader) list; /* the largest growth first */
};

/*
 * Fills `shaders` for a gate that failed at `node`, and continues its message. It does nothing for
 * a counter of another group. Sets `message->error` when memory runs out.
 */
void gate_shaders_explain(struct gate_shaders *shaders, const struct comparison *comparison,
                          uint32_t node, const struct counter *gated, struct text *message);
