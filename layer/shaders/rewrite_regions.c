/*
 * As many executions leave a node as enter it. So the counts of the edges outside a spanning tree,
 * and of the function's exits, determine all others: each node's count is a sum of some of them,
 * with signs. Two nodes run equally often if their sums are the same. To compare the sums, each
 * such edge gets a pseudo-random 64-bit count. Different sums then meet by a chance of 2^-63.
 */
#include "layer/shaders/rewrite_regions.h"

#include "common/util/hash_index.h"

struct node_flow {
    uint64_t out;    /* through all its edges and exits */
    uint64_t joined; /* into it, through edges outside the tree */
    uint32_t parent;
    int32_t loops; /* how many more loops are around it than around the node before */
    bool is_found;
    uint32_t depth;
};

struct region_search {
    const struct flow_graph *graph;
    struct region_set *set;
    struct node_flow *flows; /* by node */
    uint32_t *found;         /* the current function's nodes, each after its parent */
    uint32_t *call_depths;   /* by function */
    uint64_t edge_serial;
    struct hash_index by_flow; /* of each region, one of its nodes */
};

static uint64_t random_count(struct region_search *search)
{
    search->edge_serial++;
    return hash_bytes(&search->edge_serial, sizeof(search->edge_serial), 0);
}

static bool may_leave(const struct flow_graph *graph, const struct flow_node *node)
{
    return node->ending == ENDS_IN_CALL ? graph->functions.items[node->callee].may_end_invocation
                                        : node->ending != ENDS_IN_BRANCH;
}

/* Sets `out` of each node, which stays 0 in those that never run. Returns how many were found. */
static uint32_t solve_flow(struct region_search *search, const struct flow_function *function)
{
    const struct flow_graph *graph = search->graph;
    struct node_flow *flows = search->flows;
    uint32_t count = 0;
    search->found[count++] = function->first_node;
    for (uint32_t next = 0; next < count; next++) {
        uint32_t from = search->found[next];
        const struct flow_node *node = &graph->nodes.items[from];
        if (may_leave(graph, node))
            flows[from].out += random_count(search);
        for (uint32_t i = 0; i < node->edge_count; i++) {
            uint32_t to = graph->edges.items[node->first_edge + i];
            if (!flows[to].is_found) {
                flows[to].is_found = true;
                flows[to].parent = from;
                search->found[count++] = to;
                continue;
            }
            uint64_t edge = random_count(search);
            flows[from].out += edge;
            flows[to].joined += edge;
        }
    }
    for (uint32_t i = count - 1; i > 0; i--) {
        const struct node_flow *flow = &flows[search->found[i]];
        flows[flow->parent].out += flow->out - flow->joined;
    }
    /* Code without an exit never finishes. Its first node still needs a region of its own. */
    if (!flows[function->first_node].out)
        flows[function->first_node].out = random_count(search);
    return count;
}

/*
 * A loop is taken to be the nodes from its header to its back edge, in the module's order. Depths
 * only choose between two ways to count, which are both exact.
 */
static void find_depths(struct region_search *search, const struct flow_function *function,
                        uint32_t found_count, uint32_t depth)
{
    const struct flow_graph *graph = search->graph;
    for (uint32_t i = 0; i < found_count; i++) {
        uint32_t from = search->found[i];
        const struct flow_node *node = &graph->nodes.items[from];
        for (uint32_t e = 0; e < node->edge_count; e++) {
            uint32_t to = graph->edges.items[node->first_edge + e];
            if (to <= from) {
                search->flows[to].loops++;
                search->flows[from + 1].loops--;
            }
        }
    }
    uint32_t end = function->first_node + function->node_count;
    for (uint32_t i = function->first_node; i < end; i++)
        search->flows[i].depth = depth += search->flows[i].loops;
    search->flows[end].loops = 0;
}

static bool join_region(struct region_search *search, uint32_t node, bool needs_code)
{
    struct region_set *set = search->set;
    const struct node_flow *flow = &search->flows[node];
    uint32_t probe = 0, same;
    do
        same = hash_index_next(&search->by_flow, (uint32_t)flow->out, &probe);
    while (same != HASH_INDEX_NONE && search->flows[same].out != flow->out);

    set->of_node[node] = same == HASH_INDEX_NONE ? set->regions.count : set->of_node[same];
    if (same == HASH_INDEX_NONE &&
        (!hash_index_add(&search->by_flow, (uint32_t)flow->out, node) ||
         !array_push(&set->regions,
                     (struct region){.node = needs_code && flow->out ? node : FLOW_NONE,
                                     .loop_depth = flow->depth})))
        return false;
    for (int i = 0; i < SHADER_AMOUNT_COUNT; i++)
        set->regions.items[set->of_node[node]].amounts[i] +=
            search->graph->nodes.items[node].amounts[i];
    return true;
}

static bool divide_function(struct region_search *search, uint32_t index, bool is_entry)
{
    const struct flow_function *function = &search->graph->functions.items[index];
    uint32_t found_count = solve_flow(search, function);
    find_depths(search, function, found_count, search->call_depths[index]);
    for (uint32_t i = 0; i < function->node_count; i++) {
        uint32_t at = function->first_node + i;
        if (!join_region(search, at, is_entry || i > 0))
            return false;
        const struct flow_node *node = &search->graph->nodes.items[at];
        if (node->ending != ENDS_IN_CALL)
            continue;
        if (search->call_depths[node->callee] < search->flows[at].depth)
            search->call_depths[node->callee] = search->flows[at].depth;
        /* The callee has no regions yet, so this holds its first node for now. */
        struct region_call call = {search->set->of_node[at],
                                   search->graph->functions.items[node->callee].first_node};
        if (search->flows[at].out && !array_push(&search->set->calls, call))
            return false;
    }
    return true;
}

static void add_callees(struct region_set *set)
{
    for (size_t i = set->calls.count; i--;) {
        struct region_call *call = &set->calls.items[i];
        call->callee = set->of_node[call->callee];
        for (int a = 0; a < SHADER_AMOUNT_COUNT; a++)
            set->regions.items[call->caller].amounts[a] +=
                set->regions.items[call->callee].amounts[a];
    }
}

bool region_set_init(struct region_set *set, const struct flow_graph *graph)
{
    size_t node_count = graph->nodes.count;
    *set = (struct region_set){.of_node = memory_alloc(node_count, sizeof(*set->of_node))};
    struct region_search search = {
        .graph = graph,
        .set = set,
        .flows = memory_alloc(node_count + 1, sizeof(*search.flows)),
        .found = memory_alloc(node_count, sizeof(*search.found)),
        .call_depths = memory_alloc(graph->functions.count, sizeof(*search.call_depths)),
    };
    bool ok = set->of_node && search.flows && search.found && search.call_depths;
    for (size_t i = 0; ok && i < graph->call_order.count; i++)
        ok = divide_function(&search, graph->call_order.items[i], i == 0);
    if (ok)
        add_callees(set);
    memory_free(search.flows);
    memory_free(search.found);
    memory_free(search.call_depths);
    hash_index_finish(&search.by_flow);
    return ok;
}

void region_set_finish(struct region_set *set)
{
    array_finish(&set->regions);
    array_finish(&set->calls);
    memory_free(set->of_node);
}
