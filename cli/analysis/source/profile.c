#include "cli/analysis/source/profile.h"

static const char damaged[] = "its module is damaged";
static const char out_of_memory[] = "out of memory";

static bool does_something(const struct shader_profile *profile,
                           const struct spirv_instruction *instruction, enum opcode_kind kind)
{
    if (kind == OPCODE_EXTENDED)
        return spirv_walk_set(&profile->walk, spirv_operand(instruction, 2)) != SET_SHADER_DEBUG;
    switch (instruction->opcode) {
    case SpvOpNop:
    case SpvOpUndef:
    case SpvOpLine:
    case SpvOpNoLine:
    case SpvOpFunctionParameter:
    case SpvOpVariable:
    case SpvOpPhi:
    case SpvOpUnreachable:
        return false;
    default:
        return true;
    }
}

static void set_index(struct shader_profile *profile, uint32_t id, size_t index)
{
    if (id < profile->walk.bound)
        profile->index_by_id[id] = (uint32_t)index;
}

static bool add_instruction(struct shader_profile *profile,
                            const struct classified_instruction *next, uint32_t block,
                            uint64_t executions)
{
    instruction_counts_add(&profile->total, next->counts_as, executions);
    return array_push(
        &profile->instructions,
        (struct profiled_instruction){executions, next->offset, block, next->counts_as});
}

/* Moves `*span` past the spans that have begun at `offset`. */
static void pass_spans(const struct shader *shader, uint32_t *span, uint32_t offset)
{
    while (*span < shader->span_count && shader->spans[*span].offset <= offset)
        ++*span;
}

/* Reads from the OpFunction `start` to the function's end, and keeps the function if it has spans.
 */
static const char *read_function(struct shader_profile *profile,
                                 const struct classified_instruction *start, uint32_t *span)
{
    const struct shader *shader = profile->shader;
    struct profiled_function function = {.id = spirv_operand(&start->instruction, 1),
                                         .first = profile->instructions.count,
                                         .name = ""};
    uint32_t first_block = profile->blocks.count, first_span = *span;
    if (!add_instruction(profile, start, first_block, 0))
        return out_of_memory;

    struct classified_instruction next;
    while (true) {
        if (!spirv_walk_next(&profile->walk, &next) || next.instruction.opcode == SpvOpFunction)
            return damaged;
        pass_spans(shader, span, next.offset);
        if (next.instruction.opcode == SpvOpFunctionEnd)
            break;
        uint32_t count = profile->instructions.count;
        if (next.instruction.opcode == SpvOpLabel) {
            struct profiled_block block = {spirv_operand(&next.instruction, 0),
                                           profile->functions.count, count, count};
            set_index(profile, block.label, profile->blocks.count);
            if (!array_push(&profile->blocks, block))
                return out_of_memory;
        } else if (does_something(profile, &next.instruction, next.kind)) {
            if (profile->blocks.count == first_block)
                return damaged;
            uint64_t executions =
                *span > first_span ? shader->executions[shader->spans[*span - 1].counter] : 0;
            if (!add_instruction(profile, &next, profile->blocks.count - 1, executions))
                return out_of_memory;
            profile->blocks.items[profile->blocks.count - 1].end++;
        }
    }

    function.end = profile->instructions.count;
    if (*span == first_span || function.end == function.first + 1) {
        profile->instructions.count = function.first;
        profile->blocks.count = first_block;
        return NULL;
    }
    struct profiled_instruction *first = &profile->instructions.items[function.first];
    first[0].executions = first[1].executions;
    set_index(profile, function.id, profile->functions.count);
    return array_push(&profile->functions, function) ? NULL : out_of_memory;
}

static void name_functions(struct shader_profile *profile)
{
    struct spirv_reader reader;
    struct spirv_instruction next;
    if (!spirv_reader_init(&reader, profile->shader->code, profile->shader->size))
        return;
    while (spirv_reader_next(&reader, &next) && next.opcode != SpvOpFunction) {
        uint32_t function = shader_profile_find_function(profile, spirv_operand(&next, 0));
        if (next.opcode == SpvOpName && function != PROFILE_NONE)
            profile->functions.items[function].name = spirv_text(&next, 1);
    }
}

const char *shader_profile_init(struct shader_profile *profile, const struct shader *shader)
{
    *profile = (struct shader_profile){.shader = shader};
    if (!spirv_walk_init(&profile->walk, shader->code, shader->size))
        return "its code is no SPIR-V module";
    if (!(profile->index_by_id = memory_alloc(profile->walk.bound + 1, sizeof(uint32_t))))
        return out_of_memory;

    uint32_t span = 0;
    for (struct classified_instruction next; spirv_walk_next(&profile->walk, &next);) {
        const char *problem = NULL;
        if (next.instruction.opcode == SpvOpFunction)
            problem = read_function(profile, &next, &span);
        else if (span < shader->span_count && shader->spans[span].offset <= next.offset)
            problem = "its counts do not fit its module";
        if (problem)
            return problem;
    }
    if (profile->walk.reader.count > 0 || profile->functions.count == 0)
        return damaged;
    name_functions(profile);
    return NULL;
}

void shader_profile_finish(struct shader_profile *profile)
{
    spirv_walk_finish(&profile->walk);
    array_finish(&profile->instructions);
    array_finish(&profile->blocks);
    array_finish(&profile->functions);
    memory_free(profile->index_by_id);
}

static uint32_t index_of(const struct shader_profile *profile, uint32_t id)
{
    return id < profile->walk.bound ? profile->index_by_id[id] : PROFILE_NONE;
}

uint32_t shader_profile_find_block(const struct shader_profile *profile, uint32_t label)
{
    uint32_t index = index_of(profile, label);
    bool found = index < profile->blocks.count && profile->blocks.items[index].label == label;
    return found ? index : PROFILE_NONE;
}

uint32_t shader_profile_find_function(const struct shader_profile *profile, uint32_t id)
{
    uint32_t index = index_of(profile, id);
    bool found = index < profile->functions.count && profile->functions.items[index].id == id;
    return found ? index : PROFILE_NONE;
}

struct spirv_instruction shader_profile_block_end(const struct shader_profile *profile,
                                                  uint32_t block, uint32_t back)
{
    const struct profiled_block *found = &profile->blocks.items[block];
    return found->end - found->first > back ? shader_profile_decode(profile, found->end - 1 - back)
                                            : (struct spirv_instruction){0};
}

double shader_profile_share(const struct shader_profile *profile, struct instruction_counts counts)
{
    uint64_t total = instruction_counts_sum(profile->total);
    return total ? (double)instruction_counts_sum(counts) / (double)total : 0;
}
