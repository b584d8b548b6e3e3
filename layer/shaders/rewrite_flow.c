#include "layer/shaders/rewrite_flow.h"

#include <stdlib.h>

#include "layer/shaders/rewrite_refusals.h"

static bool needs_late_tests(const struct spirv_walk *walk,
                             const struct classified_instruction *next)
{
    const struct spirv_instruction *instruction = &next->instruction;
    switch (next->kind) {
    case OPCODE_DISCARD:
    case OPCODE_TILE_READ:
    case OPCODE_IMAGE_WRITE:
    case OPCODE_ATOMIC_STORE:
    case OPCODE_ATOMIC_UPDATE:
        return true;
    case OPCODE_STORE:
    case OPCODE_COPY:
        return spirv_walk_points_to_memory(walk, spirv_operand(instruction, 0));
    case OPCODE_EXTENDED: /* Modf and Frexp store through their last operand */
        return next->counts_as == SHADER_ALU &&
               spirv_walk_points_to_memory(walk,
                                           instruction->operands[instruction->operand_count - 1]);
    case OPCODE_IMAGE_READ: {
        struct spirv_instruction image = spirv_walk_type(walk, spirv_operand(instruction, 2));
        return spirv_operand(&image, 2) == SpvDimSubpassData;
    }
    default:
        return instruction->opcode == SpvOpBeginInvocationInterlockEXT;
    }
}

/* False if the instruction ends no node. */
static bool find_ending(uint32_t opcode, enum node_ending *ending)
{
    switch (opcode) {
    case SpvOpBranch:
    case SpvOpBranchConditional:
    case SpvOpSwitch:
        *ending = ENDS_IN_BRANCH;
        return true;
    case SpvOpFunctionCall:
        *ending = ENDS_IN_CALL;
        return true;
    case SpvOpReturn:
    case SpvOpReturnValue:
        *ending = ENDS_IN_RETURN;
        return true;
    case SpvOpKill:
    case SpvOpTerminateInvocation:
    case SpvOpDemoteToHelperInvocation:
    case SpvOpEmitMeshTasksEXT:
    case SpvOpIgnoreIntersectionKHR:
    case SpvOpTerminateRayKHR:
        *ending = ENDS_INVOCATION;
        return true;
    case SpvOpUnreachable:
        *ending = ENDS_UNREACHABLE;
        return true;
    default:
        return false;
    }
}

/* The edges hold the ids of labels until the whole function has been read. */
static bool add_branch_edges(struct flow_graph *graph, const struct spirv_instruction *branch)
{
    uint32_t first = 1, end = branch->operand_count, step = 1;
    if (branch->opcode == SpvOpBranch) {
        first = 0;
        end = 1;
    } else if (branch->opcode == SpvOpBranchConditional) {
        end = 3;
    } else {
        /* A literal as wide as the selector stands between the labels. */
        struct spirv_instruction type = spirv_walk_type(&graph->walk, spirv_operand(branch, 0));
        step = spirv_operand(&type, 1) > 32 ? 3 : 2;
    }
    for (uint32_t i = first; i < end; i += step) {
        if (!array_push(&graph->edges, spirv_operand(branch, i)))
            return false;
    }
    return true;
}

static bool begin_node(struct flow_graph *graph, uint32_t offset)
{
    return array_push(&graph->nodes,
                      (struct flow_node){.offset = offset, .first_edge = graph->edges.count});
}

/* Reads the rest of a block after its label. */
static const char *read_block(struct flow_graph *graph, struct flow_function *function,
                              uint32_t offset)
{
    size_t first_node = graph->nodes.count;
    if (!begin_node(graph, offset))
        return REFUSAL_NO_MEMORY;
    for (struct classified_instruction next; spirv_walk_next(&graph->walk, &next);) {
        struct flow_node *node = &graph->nodes.items[graph->nodes.count - 1];
        uint32_t opcode = next.instruction.opcode;
        if (next.kind == OPCODE_UNKNOWN)
            return REFUSAL_UNKNOWN_OPCODE;
        if (opcode == SpvOpLabel || opcode == SpvOpFunction || opcode == SpvOpFunctionEnd)
            return REFUSAL_INVALID;
        classified_instruction_add(&next, 1, node->amounts);
        function->needs_late_tests |= needs_late_tests(&graph->walk, &next);
        graph->nodes.items[first_node].is_loop_header |= opcode == SpvOpLoopMerge;
        bool is_last = find_ending(opcode, &node->ending);
        if (!node->end && (is_last || opcode == SpvOpLoopMerge || opcode == SpvOpSelectionMerge))
            node->end = next.offset;
        if (!is_last)
            continue;

        function->may_end_invocation |= node->ending == ENDS_INVOCATION;
        if (node->ending == ENDS_IN_BRANCH && !add_branch_edges(graph, &next.instruction))
            return REFUSAL_NO_MEMORY;
        if (node->ending == ENDS_IN_CALL) {
            node->callee = spirv_operand(&next.instruction, 2);
            if (!array_push(&graph->edges, (uint32_t)graph->nodes.count))
                return REFUSAL_NO_MEMORY;
        }
        node->edge_count = graph->edges.count - node->first_edge;
        if (node->ending != ENDS_IN_CALL && opcode != SpvOpDemoteToHelperInvocation)
            return NULL;
        if (!begin_node(graph, next.offset + 1 + next.instruction.operand_count))
            return REFUSAL_NO_MEMORY;
    }
    return REFUSAL_INVALID;
}

/* Nodes and functions begin with their offset. */
static int compare_offsets(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

/* Which of the nodes or functions begins with the definition of `id`, or FLOW_NONE. */
static uint32_t find_defined(const struct flow_graph *graph, uint32_t id, const void *items,
                             size_t count, size_t item_size)
{
    uint32_t offset = spirv_walk_offset(&graph->walk, id);
    const char *found = count ? bsearch(&offset, items, count, item_size, compare_offsets) : NULL;
    return found ? (uint32_t)((size_t)(found - (const char *)items) / item_size) : FLOW_NONE;
}

static uint32_t find_function(const struct flow_graph *graph, uint32_t id)
{
    return find_defined(graph, id, graph->functions.items, graph->functions.count,
                        sizeof(struct flow_function));
}

static bool resolve_branches(struct flow_graph *graph, const struct flow_function *function)
{
    for (uint32_t i = 0; i < function->node_count; i++) {
        const struct flow_node *nodes = &graph->nodes.items[function->first_node];
        for (uint32_t e = 0; nodes[i].ending == ENDS_IN_BRANCH && e < nodes[i].edge_count; e++) {
            uint32_t *edge = &graph->edges.items[nodes[i].first_edge + e];
            uint32_t target =
                find_defined(graph, *edge, nodes, function->node_count, sizeof(*nodes));
            /* No branch may lead to a function's first block. */
            if (target == FLOW_NONE || target == 0)
                return false;
            *edge = function->first_node + target;
        }
    }
    return true;
}

static const char *read_function(struct flow_graph *graph, uint32_t offset)
{
    struct flow_function function = {.offset = offset, .first_node = graph->nodes.count};
    for (struct classified_instruction next; spirv_walk_next(&graph->walk, &next);) {
        const char *refusal = next.kind == OPCODE_UNKNOWN ? REFUSAL_UNKNOWN_OPCODE : NULL;
        if (next.instruction.opcode == SpvOpLabel)
            refusal = read_block(graph, &function, next.offset);
        else if (next.counts_as != COUNTS_AS_NOTHING || next.instruction.opcode == SpvOpFunction)
            refusal = REFUSAL_INVALID; /* outside a block */
        if (refusal)
            return refusal;
        if (next.instruction.opcode != SpvOpFunctionEnd)
            continue;
        function.node_count = graph->nodes.count - function.first_node;
        if (function.node_count == 0 || !resolve_branches(graph, &function))
            return REFUSAL_INVALID;
        return array_push(&graph->functions, function) ? NULL : REFUSAL_NO_MEMORY;
    }
    return REFUSAL_INVALID;
}

const char *flow_graph_init(struct flow_graph *graph, const uint32_t *code, size_t size)
{
    *graph = (struct flow_graph){0};
    if (!spirv_walk_init(&graph->walk, code, size))
        return graph->walk.bound ? REFUSAL_NO_MEMORY : REFUSAL_INVALID;
    if (code[SPIRV_VERSION_WORD] > SPV_VERSION)
        return REFUSAL_NEWER_VERSION;
    for (struct classified_instruction next; spirv_walk_next(&graph->walk, &next);) {
        const char *refusal = next.kind == OPCODE_UNKNOWN ? REFUSAL_UNKNOWN_OPCODE : NULL;
        if (next.instruction.opcode == SpvOpFunction)
            refusal = read_function(graph, next.offset);
        if (refusal)
            return refusal;
    }
    for (size_t i = 0; i < graph->nodes.count; i++) {
        struct flow_node *node = &graph->nodes.items[i];
        if (node->ending == ENDS_IN_CALL &&
            (node->callee = find_function(graph, node->callee)) == FLOW_NONE)
            return REFUSAL_INVALID;
    }
    return graph->walk.reader.count || !graph->functions.count ? REFUSAL_INVALID : NULL;
}

void flow_graph_finish(struct flow_graph *graph)
{
    spirv_walk_finish(&graph->walk);
    array_finish(&graph->functions);
    array_finish(&graph->nodes);
    array_finish(&graph->edges);
    array_finish(&graph->call_order);
}

/*
 * Lists the functions from `entry` on, and returns their number. Each call adds `step` to its
 * callee's item in `calls`, and the callee is listed when that becomes `listed_at`.
 */
static size_t list_callees(const struct flow_graph *graph, uint32_t entry, int *calls, int step,
                           int listed_at)
{
    uint32_t *list = graph->call_order.items;
    size_t count = 0;
    list[count++] = entry;
    for (size_t next = 0; next < count; next++) {
        const struct flow_function *caller = &graph->functions.items[list[next]];
        for (uint32_t i = 0; i < caller->node_count; i++) {
            const struct flow_node *node = &graph->nodes.items[caller->first_node + i];
            if (node->ending == ENDS_IN_CALL && (calls[node->callee] += step) == listed_at &&
                node->callee != entry)
                list[count++] = node->callee;
        }
    }
    return count;
}

const char *flow_graph_enter(struct flow_graph *graph, uint32_t id)
{
    uint32_t entry = find_function(graph, id);
    if (entry == FLOW_NONE)
        return REFUSAL_INVALID;
    int *calls = memory_alloc(graph->functions.count, sizeof(*calls));
    if (!calls || !array_reserve(&graph->call_order, graph->functions.count)) {
        memory_free(calls);
        return REFUSAL_NO_MEMORY;
    }
    /* First count the calls of each function, then list it after its last. That never happens to
     * one that is recursive, which Vulkan forbids. */
    size_t reached = list_callees(graph, entry, calls, 1, 1);
    bool is_recursive = calls[entry] || list_callees(graph, entry, calls, -1, 0) != reached;
    memory_free(calls);
    if (is_recursive)
        return REFUSAL_INVALID;

    graph->call_order.count = reached;
    while (reached--) {
        struct flow_function *caller = &graph->functions.items[graph->call_order.items[reached]];
        caller->is_reached = true;
        for (uint32_t i = 0; i < caller->node_count; i++) {
            const struct flow_node *node = &graph->nodes.items[caller->first_node + i];
            if (node->ending != ENDS_IN_CALL)
                continue;
            caller->may_end_invocation |= graph->functions.items[node->callee].may_end_invocation;
            caller->needs_late_tests |= graph->functions.items[node->callee].needs_late_tests;
        }
    }
    return NULL;
}
