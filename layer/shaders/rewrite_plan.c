#include "layer/shaders/rewrite_plan.h"

#include <stdalign.h>
#include <stdlib.h>

#include "layer/shaders/rewrite_refusals.h"

enum {
    /* All copies together, unless one is larger. They are read and cleared after each pass. */
    VALUES_MAX = 4096,
    VALUES_PER_CACHE_LINE = 8,
    GPU_COPIES_MAX = 256,
    CPU_COPIES_MAX = 64,
    /* Each private count takes a register. The regions in the deepest loops get them. */
    GPU_PRIVATE_MAX = 48,
    CPU_PRIVATE_MAX = 256,
    /* Upper bounds of what the rewriter adds. */
    IDS_PER_SITE = 32,
    IDS_PER_MODULE = 4096,
    INTERFACE_IDS = CPU_PRIVATE_MAX + 16,
};

struct planner {
    const struct rewrite_request *request;
    struct flow_graph graph;
    struct counted_entry entry;
    struct region_set set;
    ARRAY(struct counted_region) regions;
    ARRAY(struct counting_site) sites;
    ARRAY(struct code_span) spans;
    ARRAY(uint64_t) loop_regions; /* keys that sort the deepest first, with the index below */
};

static bool add_counted_region(struct planner *planner, uint32_t execution)
{
    const struct region *region = &planner->set.regions.items[execution];
    struct counted_region counted = {.execution = execution};
    memcpy(counted.amounts, region->amounts, sizeof(counted.amounts));
    counted.amounts[SHADER_INVOCATIONS] = execution == 0;
    if (planner->request->has_subgroups)
        counted.amounts[SHADER_ACTIVE_LANES] = region->amounts[SHADER_ALU] +
                                               region->amounts[SHADER_TEXTURE] +
                                               region->amounts[SHADER_MEMORY];
    uint64_t key = (uint64_t)~region->loop_depth << 32 | planner->regions.count;
    return (!region->loop_depth || array_push(&planner->loop_regions, key)) &&
           array_push(&planner->regions, counted);
}

static bool plan_function(struct planner *planner, const struct flow_function *function,
                          bool is_entry)
{
    for (uint32_t i = function->first_node; i < function->first_node + function->node_count; i++) {
        const struct flow_node *node = &planner->graph.nodes.items[i];
        uint32_t execution = planner->set.of_node[i];
        bool continues_span = i > function->first_node && node[-1].ending == ENDS_IN_CALL &&
                              planner->set.of_node[i - 1] == execution;
        if (!continues_span &&
            !array_push(&planner->spans, (struct code_span){node->offset, execution}))
            return false;

        bool counts = planner->set.regions.items[execution].node == i;
        struct counting_site site = {
            .offset = node->end,
            .begins_invocation = is_entry && i == function->first_node,
            .region = counts ? planner->regions.count : FLOW_NONE,
            .ends_invocation =
                node->ending == ENDS_INVOCATION || (is_entry && node->ending == ENDS_IN_RETURN),
        };
        if ((counts && !add_counted_region(planner, execution)) ||
            ((counts || site.ends_invocation) && !array_push(&planner->sites, site)))
            return false;
    }
    return true;
}

static int compare_keys(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static void choose_private_regions(struct planner *planner)
{
    size_t count = planner->loop_regions.count;
    size_t limit = planner->request->runs_on_cpu ? CPU_PRIVATE_MAX : GPU_PRIVATE_MAX;
    if (count > limit) {
        qsort(planner->loop_regions.items, count, sizeof(uint64_t), compare_keys);
        count = limit;
    }
    for (size_t i = 0; i < count; i++)
        planner->regions.items[(uint32_t)planner->loop_regions.items[i]].is_private = true;
}

static bool fits_limits(const struct planner *planner)
{
    const uint32_t *code = planner->request->code;
    uint64_t ids = (uint64_t)planner->sites.count * IDS_PER_SITE + IDS_PER_MODULE;
    return planner->set.regions.count <= SHADER_EXECUTION_COUNTS_MAX &&
           code[SPIRV_BOUND_WORD] + ids <= SPIRV_BOUND_MAX &&
           (code[planner->entry.offset] >> SpvWordCountShift) + INTERFACE_IDS <= UINT16_MAX;
}

static const char *analyze(struct planner *planner)
{
    const struct rewrite_request *request = planner->request;
    struct flow_graph *graph = &planner->graph;
    if (request->stage >= SHADER_STAGES)
        return REFUSAL_STAGE;
    const char *refusal = flow_graph_init(graph, request->code, request->size);
    if (refusal || (refusal = counted_entry_init(&planner->entry, &graph->walk, request)) ||
        (refusal = flow_graph_enter(graph, planner->entry.function)))
        return refusal;
    if (!region_set_init(&planner->set, graph))
        return REFUSAL_NO_MEMORY;
    for (size_t i = 0; i < graph->functions.count; i++) {
        const struct flow_function *function = &graph->functions.items[i];
        if (function->is_reached &&
            !plan_function(planner, function, i == graph->call_order.items[0]))
            return REFUSAL_NO_MEMORY;
    }
    choose_private_regions(planner);
    return fits_limits(planner) ? NULL : REFUSAL_TOO_LARGE;
}

/*
 * The counting code has side effects, which move the depth test after the shader unless it has the
 * mode EarlyFragmentTests.
 */
static void place_tests(struct full_plan *full, const struct planner *planner)
{
    if (planner->request->stage != STAGE_FRAGMENT || planner->entry.has_early_tests)
        return;
    const struct flow_graph *graph = &planner->graph;
    full->plan.tests_late = !planner->request->state_allows_early_tests ||
                            planner->entry.needs_late_tests ||
                            graph->functions.items[graph->call_order.items[0]].needs_late_tests;
    full->adds_early_tests = !full->plan.tests_late;
}

static void lay_out_values(struct full_plan *full, bool runs_on_cpu)
{
    uint32_t used = full->region_count + 1;
    full->copy_stride =
        (used + VALUES_PER_CACHE_LINE - 1) / VALUES_PER_CACHE_LINE * VALUES_PER_CACHE_LINE;
    full->copy_count = runs_on_cpu ? CPU_COPIES_MAX : GPU_COPIES_MAX;
    if (full->entry.inputs[INPUT_POSITION].builtin == SpvBuiltInMax)
        full->copy_count = 1;
    while (full->copy_count > 1 && full->copy_count * full->copy_stride > VALUES_MAX)
        full->copy_count /= 2;
    full->plan.value_count = full->copy_count * full->copy_stride;
}

#define ARRAY_BYTES(array) ((array).count * sizeof(*(array).items))

static void *move_into_block(char **next, const void *items, size_t size)
{
    void *copy = size ? memcpy(*next, items, size) : NULL;
    *next += size;
    return copy;
}

static struct full_plan *pack(const struct planner *planner)
{
    /* The regions come first, as they have the strictest alignment. */
    struct plan_block {
        struct full_plan full;
        alignas(struct counted_region) char arrays[];
    } *block = memory_alloc(1, sizeof(*block) + ARRAY_BYTES(planner->regions) +
                                   ARRAY_BYTES(planner->sites) + ARRAY_BYTES(planner->spans) +
                                   ARRAY_BYTES(planner->set.terms));
    if (!block)
        return NULL;
    struct full_plan *full = &block->full;
    char *next = block->arrays;
    full->regions = move_into_block(&next, planner->regions.items, ARRAY_BYTES(planner->regions));
    full->sites = move_into_block(&next, planner->sites.items, ARRAY_BYTES(planner->sites));
    full->terms = move_into_block(&next, planner->set.terms.items, ARRAY_BYTES(planner->set.terms));
    full->plan.spans = move_into_block(&next, planner->spans.items, ARRAY_BYTES(planner->spans));
    full->region_count = planner->regions.count;
    full->site_count = planner->sites.count;
    full->term_count = planner->set.terms.count;
    full->plan.span_count = planner->spans.count;
    full->plan.execution_count = planner->set.regions.count;
    full->entry = planner->entry;
    place_tests(full, planner);
    lay_out_values(full, planner->request->runs_on_cpu);
    return full;
}

struct counting_plan *counting_plan_create(const struct rewrite_request *request,
                                           const char **why_not)
{
    struct planner planner = {.request = request};
    const char *refusal = analyze(&planner);
    struct full_plan *full = refusal ? NULL : pack(&planner);
    if (!full)
        *why_not = refusal ? refusal : REFUSAL_NO_MEMORY;
    flow_graph_finish(&planner.graph);
    region_set_finish(&planner.set);
    array_finish(&planner.regions);
    array_finish(&planner.sites);
    array_finish(&planner.spans);
    array_finish(&planner.loop_regions);
    return full ? &full->plan : NULL;
}

static uint64_t sum_copies(const struct full_plan *full, const uint64_t *values, uint32_t index)
{
    uint64_t sum = 0;
    for (uint32_t copy = 0; copy < full->copy_count; copy++)
        sum += values[copy * full->copy_stride + index];
    return sum;
}

void counting_plan_read(const struct counting_plan *plan, const uint64_t *values,
                        uint64_t *executions, uint64_t amounts[SHADER_AMOUNT_COUNT])
{
    const struct full_plan *full = full_plan_of(plan);
    /* A sum grows by as much as its terms do. So take their old counts out of it here, and put
     * their new counts in below. */
    for (uint32_t i = full->term_count; i--;)
        executions[full->terms[i].sum] -= executions[full->terms[i].source];
    for (uint32_t i = 0; i < full->region_count; i++) {
        uint64_t count = sum_copies(full, values, i);
        executions[full->regions[i].execution] += count;
        for (int a = 0; a < SHADER_AMOUNT_COUNT; a++)
            amounts[a] += count * full->regions[i].amounts[a];
    }
    for (uint32_t i = 0; i < full->term_count; i++)
        executions[full->terms[i].sum] += executions[full->terms[i].source];
    amounts[SHADER_ISSUED_LANES] += sum_copies(full, values, full->region_count);
}
