/*
 * Groups the nodes that always execute equally often into regions, so that each region needs one
 * count. An `if` and the code after it are one region, and so are a loop's body and its increment.
 *
 * Two kinds of regions need no code at all: the first of a called function, and the header of a
 * `for` or `while` loop. They run once after each call, or after the loop's entry and each of its
 * rounds, and with the same lanes. So their count is the sum of those regions' counts, and their
 * amounts are added to those regions'.
 */
#pragma once

#include "layer/shaders/rewrite_flow.h"

struct region {
    uint32_t node;       /* where it is counted; FLOW_NONE if it is a sum or never runs */
    uint32_t loop_depth; /* with the loops around the calls that lead to it */
    /* Of one execution, with the regions to whose sums it adds. */
    uint64_t amounts[SHADER_AMOUNT_COUNT];
};

/* The count of the region `source` is a term of that of the region `sum`. */
struct region_term {
    uint32_t source, sum;
};

struct region_set {
    ARRAY(struct region) regions;    /* the entry point's first region is the first */
    ARRAY(struct region_term) terms; /* a region is a source only after all its own terms */
    uint32_t *of_node;               /* for the nodes of reached functions */
};

/* `graph` has been entered. False when memory runs out. Finish the set in either case. */
bool region_set_init(struct region_set *set, const struct flow_graph *graph);
void region_set_finish(struct region_set *set);
