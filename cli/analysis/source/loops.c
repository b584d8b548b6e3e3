#include "cli/analysis/source/loops.h"

#include <stdlib.h>

/* How often some edges into a block were taken. Only an unconditional branch tells. */
struct edge_sum {
    uint64_t taken;
    bool is_unknown;
};

struct loop_search {
    const struct shader_profile *profile;
    struct shader_loops *loops;
    struct block_state {
        bool is_reached;
        struct edge_sum forward, back;
        bool may_repeat; /* it may have run several times in one call of its function */
    } * blocks;
    uint32_t *waiting; /* a stack of blocks */
    size_t waiting_count;

    struct function_state {
        uint32_t unordered_calls;
        uint64_t calls_in_loop;
    } * functions;
    uint32_t *callers_first; /* the functions, without any that a recursion reaches */
    size_t ordered_count;
};

static uint64_t block_executions(const struct shader_profile *profile, uint32_t index)
{
    const struct profiled_block *block =
        index == PROFILE_NONE ? NULL : &profile->blocks.items[index];
    return block && block->first < block->end ? profile->instructions.items[block->first].executions
                                              : 0;
}

static void reach(struct loop_search *search, uint32_t block, uint32_t loop)
{
    if (block == PROFILE_NONE || search->blocks[block].is_reached)
        return;
    search->blocks[block].is_reached = true;
    search->loops->of_block[block] = loop;
    search->waiting[search->waiting_count++] = block;
}

static void follow_edge(struct loop_search *search, uint32_t from, uint32_t label, bool is_certain)
{
    const struct shader_profile *profile = search->profile;
    uint32_t to = shader_profile_find_block(profile, label);
    if (to == PROFILE_NONE)
        return;
    reach(search, to, search->loops->of_block[from]);
    uint32_t loop = search->loops->of_block[to], from_loop = search->loops->of_block[from];
    bool is_back = from_loop != PROFILE_NONE && from_loop >= loop &&
                   search->loops->all.items[loop].header == to;
    struct edge_sum *sum = is_back ? &search->blocks[to].back : &search->blocks[to].forward;
    uint64_t executions =
        profile->instructions.items[profile->blocks.items[from].end - 1].executions;
    sum->taken += executions;
    sum->is_unknown |= !is_certain && executions > 0;
}

static void follow_branch(struct loop_search *search, uint32_t block)
{
    const struct spirv_walk *walk = &search->profile->walk;
    struct spirv_instruction branch = shader_profile_block_end(search->profile, block, 0);
    if (branch.opcode == SpvOpBranch) {
        follow_edge(search, block, spirv_operand(&branch, 0), true);
    } else if (branch.opcode == SpvOpBranchConditional) {
        follow_edge(search, block, spirv_operand(&branch, 1), false);
        follow_edge(search, block, spirv_operand(&branch, 2), false);
    } else if (branch.opcode == SpvOpSwitch) {
        struct spirv_instruction type = spirv_walk_type(walk, spirv_operand(&branch, 0));
        uint32_t case_words = spirv_operand(&type, 1) > 32 ? 3 : 2;
        for (uint32_t i = 1; i < branch.operand_count; i += case_words)
            follow_edge(search, block, branch.operands[i], branch.operand_count == 2);
    }
}

/* The stack finishes a loop before it takes up the merge block, so nested loops are consecutive. */
static bool find_loops(struct loop_search *search, uint32_t entry_block)
{
    const struct shader_profile *profile = search->profile;
    struct shader_loops *loops = search->loops;
    reach(search, entry_block, PROFILE_NONE);
    while (search->waiting_count > 0) {
        uint32_t block = search->waiting[--search->waiting_count];
        struct spirv_instruction merge = shader_profile_block_end(profile, block, 1);
        if (merge.opcode == SpvOpLoopMerge) {
            struct shader_loop loop = {
                .header = block,
                .merge = shader_profile_find_block(profile, spirv_operand(&merge, 0)),
                .continue_target = shader_profile_find_block(profile, spirv_operand(&merge, 1)),
                .parent = loops->of_block[block],
                .nested_end = loops->all.count + 1,
                .first = UINT32_MAX,
            };
            reach(search, loop.merge, loop.parent);
            loops->of_block[block] = loops->all.count;
            if (!array_push(&loops->all, loop))
                return false;
        }
        follow_branch(search, block);
    }
    return true;
}

static void widen(struct shader_loop *loop, uint32_t first, uint32_t end, uint32_t nested_end)
{
    loop->first = first < loop->first ? first : loop->first;
    loop->end = end > loop->end ? end : loop->end;
    loop->nested_end = nested_end > loop->nested_end ? nested_end : loop->nested_end;
}

static void find_extents(struct shader_loops *loops, const struct shader_profile *profile)
{
    for (size_t i = 0; i < profile->blocks.count; i++) {
        const struct profiled_block *block = &profile->blocks.items[i];
        if (loops->of_block[i] != PROFILE_NONE)
            widen(&loops->all.items[loops->of_block[i]], block->first, block->end, 0);
    }
    for (size_t i = loops->all.count; i-- > 0;) {
        const struct shader_loop *loop = &loops->all.items[i];
        if (loop->parent != PROFILE_NONE)
            widen(&loops->all.items[loop->parent], loop->first, loop->end, loop->nested_end);
    }
}

static void count_rounds(struct loop_search *search, struct shader_loop *loop)
{
    struct block_state *header = &search->blocks[loop->header];
    uint64_t executions = block_executions(search->profile, loop->header);
    loop->rounds = block_executions(search->profile, loop->continue_target);
    if (!header->forward.is_unknown)
        loop->entries = header->forward.taken;
    else if (!header->back.is_unknown && header->back.taken <= executions)
        loop->entries = executions - header->back.taken;
    loop->has_repeated = loop->rounds > 0 && executions > loop->entries;
    header->may_repeat = loop->has_repeated ||
                         (loop->parent != PROFILE_NONE &&
                          search->blocks[search->loops->all.items[loop->parent].header].may_repeat);
}

static bool may_repeat(const struct loop_search *search, uint32_t block)
{
    uint32_t loop = search->loops->of_block[block];
    return loop != PROFILE_NONE && search->blocks[search->loops->all.items[loop].header].may_repeat;
}

static uint32_t callee_of(const struct shader_profile *profile, uint32_t index)
{
    struct spirv_instruction call = shader_profile_decode(profile, index);
    return call.opcode == SpvOpFunctionCall
               ? shader_profile_find_function(profile, spirv_operand(&call, 2))
               : PROFILE_NONE;
}

static void order_functions(struct loop_search *search)
{
    const struct shader_profile *profile = search->profile;
    for (uint32_t i = 0, callee; i < profile->instructions.count; i++) {
        if ((callee = callee_of(profile, i)) != PROFILE_NONE)
            search->functions[callee].unordered_calls++;
    }
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        if (search->functions[i].unordered_calls == 0)
            search->callers_first[search->ordered_count++] = i;
    }
    for (size_t at = 0; at < search->ordered_count; at++) {
        const struct profiled_function *caller =
            &profile->functions.items[search->callers_first[at]];
        for (uint32_t i = caller->first; i < caller->end; i++) {
            uint32_t callee = callee_of(profile, i);
            if (callee != PROFILE_NONE && --search->functions[callee].unordered_calls == 0)
                search->callers_first[search->ordered_count++] = callee;
        }
    }
}

/* Gives the loop between `least` and `most` executions of an instruction. */
static void charge(struct loop_search *search, struct shader_loop *loop, uint32_t index,
                   uint64_t least, uint64_t most)
{
    const struct profiled_instruction *instruction = &search->profile->instructions.items[index];
    uint32_t callee = callee_of(search->profile, index);
    instruction_counts_add(&loop->counts, instruction->counts_as, least);
    if (callee != PROFILE_NONE)
        search->functions[callee].calls_in_loop += least;
    if (callee != PROFILE_NONE || profiled_instruction_has_cost(instruction))
        loop->is_lower_bound |= least != most;
}

/* An instruction that runs at most once in a call has the executions that other calls cannot. */
static void charge_calls(struct loop_search *search, struct shader_loop *loop,
                         const struct profiled_function *function, uint64_t inside)
{
    const struct profiled_instruction *instructions = search->profile->instructions.items;
    uint64_t calls = instructions[function->first].executions;
    uint64_t outside = calls > inside ? calls - inside : 0;
    for (uint32_t i = function->first; i < function->end; i++) {
        uint64_t all = instructions[i].executions;
        if (outside == 0)
            charge(search, loop, i, all, all);
        else if (may_repeat(search, instructions[i].block))
            charge(search, loop, i, 0, all);
        else
            charge(search, loop, i, all > outside ? all - outside : 0, all < inside ? all : inside);
    }
}

static void count_instructions(struct loop_search *search, struct shader_loop *loop)
{
    const struct shader_profile *profile = search->profile;
    for (uint32_t i = loop->first; i < loop->end; i++) {
        const struct profiled_instruction *instruction = &profile->instructions.items[i];
        if (shader_loops_contain(search->loops, loop, instruction->block))
            charge(search, loop, i, instruction->executions, instruction->executions);
    }
    for (size_t at = 0; at < search->ordered_count; at++) {
        uint32_t function = search->callers_first[at];
        uint64_t calls = search->functions[function].calls_in_loop;
        search->functions[function].calls_in_loop = 0;
        if (calls > 0)
            charge_calls(search, loop, &profile->functions.items[function], calls);
    }
    loop->is_lower_bound |= search->ordered_count < profile->functions.count;
}

static int compare_costs(const void *first, const void *second)
{
    const struct shader_loop *a = *(const struct shader_loop *const *)first;
    const struct shader_loop *b = *(const struct shader_loop *const *)second;
    uint64_t a_sum = instruction_counts_sum(a->counts), b_sum = instruction_counts_sum(b->counts);
    return a_sum != b_sum ? (a_sum < b_sum ? 1 : -1)
                          : (a->header > b->header) - (a->header < b->header);
}

static bool search_loops(struct loop_search *search)
{
    const struct shader_profile *profile = search->profile;
    struct shader_loops *loops = search->loops;
    for (size_t i = 0; i < profile->blocks.count; i++)
        loops->of_block[i] = PROFILE_NONE;
    for (size_t i = 0; i < profile->functions.count; i++) {
        if (!find_loops(search,
                        profile->instructions.items[profile->functions.items[i].first].block))
            return false;
    }
    find_extents(loops, profile);
    order_functions(search);
    for (size_t i = 0; i < loops->all.count; i++)
        count_rounds(search, &loops->all.items[i]);
    for (size_t i = 0; i < loops->all.count; i++) {
        struct shader_loop *loop = &loops->all.items[i];
        if (!loop->has_repeated)
            continue;
        count_instructions(search, loop);
        if (!array_push(&loops->hot, loop))
            return false;
    }
    if (loops->hot.count > 1)
        qsort(loops->hot.items, loops->hot.count, sizeof(*loops->hot.items), compare_costs);
    return true;
}

bool shader_loops_init(struct shader_loops *loops, const struct shader_profile *profile)
{
    size_t blocks = profile->blocks.count, functions = profile->functions.count;
    *loops = (struct shader_loops){.of_block = memory_alloc(blocks, sizeof(uint32_t))};
    struct loop_search search = {
        .profile = profile,
        .loops = loops,
        .blocks = memory_alloc(blocks, sizeof(*search.blocks)),
        .waiting = memory_alloc(blocks, sizeof(*search.waiting)),
        .functions = memory_alloc(functions, sizeof(*search.functions)),
        .callers_first = memory_alloc(functions, sizeof(*search.callers_first)),
    };
    bool found = loops->of_block && search.blocks && search.waiting && search.functions &&
                 search.callers_first && search_loops(&search);
    memory_free(search.blocks);
    memory_free(search.waiting);
    memory_free(search.functions);
    memory_free(search.callers_first);
    return found;
}

void shader_loops_finish(struct shader_loops *loops)
{
    array_finish(&loops->all);
    array_finish(&loops->hot);
    memory_free(loops->of_block);
}
