#include "layer/shaders/rewrite_entry.h"

#include "common/spirv/stage.h"
#include "layer/shaders/rewrite_refusals.h"

static uint32_t position_builtin(enum shader_stage stage)
{
    switch (stage) {
    case STAGE_VERTEX:
        return SpvBuiltInVertexIndex;
    case STAGE_FRAGMENT:
        return SpvBuiltInFragCoord;
    case STAGE_TASK:
    case STAGE_MESH:
    case STAGE_COMPUTE:
        return SpvBuiltInWorkgroupId;
    default:
        return SpvBuiltInMax;
    }
}

static bool is_in_interface(const struct spirv_instruction *entry_point, uint32_t id)
{
    size_t name_words = strlen(spirv_text(entry_point, 2)) / sizeof(uint32_t) + 1;
    for (size_t i = 2 + name_words; i < entry_point->operand_count; i++) {
        if (entry_point->operands[i] == id)
            return true;
    }
    return false;
}

static void read_mode(struct counted_entry *entry, uint32_t mode)
{
    entry->has_early_tests |= mode == SpvExecutionModeEarlyFragmentTests;
    entry->needs_late_tests |= mode == SpvExecutionModeDepthReplacing ||
                               mode == SpvExecutionModeStencilRefReplacingEXT ||
                               mode == SpvExecutionModeEarlyAndLateFragmentTestsAMD;
}

/* `variable` is 0 for a member of a block, and for a decoration group. */
static const char *read_builtin(struct counted_entry *entry, const struct spirv_walk *walk,
                                uint32_t variable, uint32_t builtin)
{
    if (spirv_walk_storage_class(walk, variable) != SpvStorageClassInput)
        entry->needs_late_tests |= builtin == SpvBuiltInFragDepth ||
                                   builtin == SpvBuiltInSampleMask ||
                                   builtin == SpvBuiltInFragStencilRefEXT;
    for (int i = 0; i < INPUT_COUNT; i++) {
        struct builtin_input *input = &entry->inputs[i];
        if (builtin != input->builtin || builtin == SpvBuiltInMax)
            continue;
        struct spirv_instruction pointer = spirv_walk_type(walk, variable);
        if (pointer.opcode != SpvOpTypePointer)
            return REFUSAL_BUILTIN;
        input->variable = variable;
        input->type = spirv_operand(&pointer, 2);
        struct spirv_instruction type = spirv_walk_definition(walk, input->type);
        input->component_type =
            type.opcode == SpvOpTypeVector ? spirv_operand(&type, 1) : input->type;
    }
    return NULL;
}

static const char *read_decoration(struct counted_entry *entry, const struct spirv_walk *walk,
                                   const struct spirv_instruction *decoration)
{
    bool is_member = decoration->opcode == SpvOpMemberDecorate;
    if (!entry->offset || spirv_operand(decoration, 1 + is_member) != SpvDecorationBuiltIn)
        return NULL;
    uint32_t target = decoration->operands[0], builtin = spirv_operand(decoration, 2 + is_member);
    if (is_member || spirv_walk_definition(walk, target).opcode == SpvOpDecorationGroup)
        return read_builtin(entry, walk, 0, builtin);
    struct spirv_instruction entry_point = spirv_instruction_at(walk->code, entry->offset);
    return is_in_interface(&entry_point, target) ? read_builtin(entry, walk, target, builtin)
                                                 : NULL;
}

const char *counted_entry_init(struct counted_entry *entry, const struct spirv_walk *walk,
                               const struct rewrite_request *request)
{
    *entry = (struct counted_entry){0};
    entry->inputs[INPUT_HELPER].builtin =
        request->stage == STAGE_FRAGMENT ? SpvBuiltInHelperInvocation : SpvBuiltInMax;
    entry->inputs[INPUT_SUBGROUP_SIZE].builtin =
        request->has_subgroups ? SpvBuiltInSubgroupSize : SpvBuiltInMax;
    entry->inputs[INPUT_POSITION].builtin = position_builtin(request->stage);

    struct spirv_reader reader;
    if (!spirv_reader_init(&reader, request->code, request->size))
        return REFUSAL_INVALID;
    const char *refusal = NULL;
    bool has_memory_model = false;
    for (struct spirv_instruction next;
         !refusal && spirv_reader_next(&reader, &next) && next.opcode != SpvOpFunction;) {
        switch (next.opcode) {
        case SpvOpMemoryModel:
            has_memory_model = true;
            entry->has_vulkan_memory_model = spirv_operand(&next, 1) == SpvMemoryModelVulkan;
            break;
        case SpvOpEntryPoint:
            if (entry->offset || next.operand_count < 3 ||
                spirv_model_stage(next.operands[0]) != request->stage ||
                strcmp(spirv_text(&next, 2), request->entry_point) != 0)
                break;
            entry->offset = (uint32_t)(next.operands - 1 - request->code);
            entry->function = next.operands[1];
            break;
        case SpvOpExecutionMode:
            if (spirv_operand(&next, 0) == entry->function)
                read_mode(entry, spirv_operand(&next, 1));
            break;
        case SpvOpDecorate:
        case SpvOpMemberDecorate:
            refusal = read_decoration(entry, walk, &next);
            break;
        default:
            break;
        }
    }
    if (refusal || !has_memory_model)
        return refusal ? refusal : REFUSAL_INVALID;
    return entry->offset ? NULL : REFUSAL_NO_ENTRY_POINT;
}
