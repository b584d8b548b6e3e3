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
    uint32_t joined_count, last_joined; /* of the edges outside the tree that lead to it */
    bool must_be_counted;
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
            flows[to].joined_count++;
            flows[to].last_joined = from;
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

static bool only_branches(const struct flow_graph *graph, uint32_t node)
{
    return graph->nodes.items[node].ending == ENDS_IN_BRANCH &&
           graph->nodes.items[node].edge_count == 1;
}

/* Until add_up_terms(), the `sum` of a term is a node, since a callee has no regions yet. */
static bool add_term(struct region_set *set, uint32_t source_node, uint32_t sum_node)
{
    return array_push(&set->terms, (struct region_term){set->of_node[source_node], sum_node});
}

static bool add_terms_of_header(struct region_search *search, uint32_t node)
{
    struct region_set *set = search->set;
    const struct node_flow *flow = &search->flows[node];
    struct region *region = &set->regions.items[set->of_node[node]];
    uint32_t entry = flow->parent, back = flow->last_joined;
    if (!search->graph->nodes.items[node].is_loop_header || region->node != node ||
        flow->must_be_counted || flow->joined_count != 1 || entry >= node ||
        !only_branches(search->graph, entry) || !only_branches(search->graph, back) ||
        set->of_node[back] == set->of_node[node])
        return true;
    /* In unstructured code, a sum might otherwise be used before it is complete. */
    uint32_t back_site = set->regions.items[set->of_node[back]].node;
    if (back_site != FLOW_NONE)
        search->flows[back_site].must_be_counted = true;
    region->node = FLOW_NONE;
    return add_term(set, entry, node) && add_term(set, back, node);
}

static bool add_term_of_call(struct region_search *search, uint32_t at)
{
    const struct flow_node *node = &search->graph->nodes.items[at];
    if (node->ending != ENDS_IN_CALL || !search->flows[at].out)
        return true;
    if (search->call_depths[node->callee] < search->flows[at].depth)
        search->call_depths[node->callee] = search->flows[at].depth;
    return add_term(search->set, at, search->graph->functions.items[node->callee].first_node);
}

static bool divide_function(struct region_search *search, uint32_t index, bool is_entry)
{
    const struct flow_function *function = &search->graph->functions.items[index];
    uint32_t found_count = solve_flow(search, function);
    find_depths(search, function, found_count, search->call_depths[index]);
    uint32_t first = function->first_node, end = first + function->node_count;
    bool ok = true;
    for (uint32_t node = first; ok && node < end; node++)
        ok = join_region(search, node, is_entry || node > first);
    for (uint32_t node = first; ok && node < end; node++)
        ok = add_terms_of_header(search, node);
    for (uint32_t node = first; ok && node < end; node++)
        ok = add_term_of_call(search, node);
    return ok;
}

static void add_up_terms(struct region_set *set)
{
    for (size_t i = set->terms.count; i--;) {
        struct region_term *term = &set->terms.items[i];
        term->sum = set->of_node[term->sum];
        for (int a = 0; a < SHADER_AMOUNT_COUNT; a++)
            set->regions.items[term->source].amounts[a] += set->regions.items[term->sum].amounts[a];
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
        add_up_terms(set);
    memory_free(search.flows);
    memory_free(search.found);
    memory_free(search.call_depths);
    hash_index_finish(&search.by_flow);
    return ok;
}

void region_set_finish(struct region_set *set)
{
    array_finish(&set->regions);
    array_finish(&set->terms);
    memory_free(set->of_node);
}
