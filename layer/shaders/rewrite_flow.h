/*
 * The control flow of a module, as the rewriter needs it.
 *
 * A node is a basic block, or a part of one that ends with a call or a demotion. The rewriter adds
 * code only just before the instructions that end a node. That is after any OpPhi and OpVariable,
 * and splits no block, so the module's structured control flow stays as it is.
 */
#pragma once

#include "common/spirv/classify.h"
#include "common/util/memory.h"

#define FLOW_NONE UINT32_MAX

enum node_ending {
    ENDS_IN_BRANCH,
    ENDS_IN_CALL,
    ENDS_IN_RETURN,
    ENDS_INVOCATION, /* also a demotion, since nothing counts after it */
    ENDS_UNREACHABLE,
};

struct flow_node {
    uint32_t offset; /* of its first instruction */
    uint32_t end;    /* of its last instruction, or of the merge instruction before that */
    enum node_ending ending;
    bool is_loop_header; /* it begins a block with an OpLoopMerge */
    uint32_t callee;     /* the index of a function, if it ends in a call */
    uint32_t first_edge, edge_count;
    uint64_t amounts[SHADER_AMOUNT_COUNT]; /* of one execution */
};

struct flow_function {
    uint32_t offset;
    uint32_t first_node, node_count;
    bool is_reached;
    /* These include its callees, once the function is reached. */
    bool may_end_invocation;
    bool needs_late_tests; /* it discards, has side effects, or reads an attachment */
};

struct flow_graph {
    struct spirv_walk walk; /* at the module's end */
    ARRAY(struct flow_function) functions;
    ARRAY(struct flow_node) nodes; /* in the module's order */
    ARRAY(uint32_t) edges;         /* the node that each leads to */
    /* The functions that the entry point reaches: its own first, and callers before callees. */
    ARRAY(uint32_t) call_order;
};

/* Returns a refusal or NULL. Finish the graph in either case. */
const char *flow_graph_init(struct flow_graph *graph, const uint32_t *code, size_t size);
void flow_graph_finish(struct flow_graph *graph);

/* Finds the functions that the function `id` reaches. Returns a refusal or NULL. */
const char *flow_graph_enter(struct flow_graph *graph, uint32_t id);
