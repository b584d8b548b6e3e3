/*
 * Groups the nodes that always execute equally often into regions, so that each region needs one
 * count. An `if` and the code after it are one region, and so are a loop's body and its increment.
 *
 * The first region of a called function needs no code at all. It runs once for each call, with the
 * lanes of that call, so its count is the sum of its callers' and its amounts are added to theirs.
 */
#pragma once

#include "layer/shaders/rewrite_flow.h"

struct region {
    uint32_t node;       /* where it is counted; FLOW_NONE if it follows from calls or never runs */
    uint32_t loop_depth; /* with the loops around the calls that lead to it */
    /* Of one execution, with the first regions of its callees. */
    uint64_t amounts[SHADER_AMOUNT_COUNT];
};

struct region_call {
    uint32_t caller, callee; /* regions */
};

struct region_set {
    ARRAY(struct region) regions;    /* the entry point's first region is the first */
    ARRAY(struct region_call) calls; /* those into a region come before those out of it */
    uint32_t *of_node;               /* for the nodes of reached functions */
};

/* `graph` has been entered. False when memory runs out. Finish the set in either case. */
bool region_set_init(struct region_set *set, const struct flow_graph *graph);
void region_set_finish(struct region_set *set);
