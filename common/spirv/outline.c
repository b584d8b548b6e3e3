#include "common/spirv/outline.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <stdlib.h>

static void read_name(struct spirv_outline *outline, const struct spirv_instruction *name)
{
    for (size_t i = 0; i < outline->entry_points.count; i++) {
        if (outline->entry_points.items[i].function == spirv_operand(name, 0))
            outline->entry_points.items[i].function_name = spirv_text(name, 1);
    }
}

static void read_mode(struct spirv_outline *outline, const struct spirv_instruction *mode)
{
    if (mode->operand_count != 5 || (mode->operands[1] != SpvExecutionModeLocalSize &&
                                     mode->operands[1] != SpvExecutionModeLocalSizeId))
        return;
    for (size_t i = 0; i < outline->entry_points.count; i++) {
        struct outlined_entry_point *entry_point = &outline->entry_points.items[i];
        if (entry_point->function == mode->operands[0]) {
            entry_point->size_mode = *mode;
            entry_point->size_mode_count++;
        }
    }
}

static bool read_decoration(struct spirv_outline *outline, const struct spirv_instruction *next)
{
    if (next->operand_count != 3)
        return true;
    const uint32_t *operands = next->operands;
    if (operands[1] == SpvDecorationBuiltIn && operands[2] == SpvBuiltInWorkgroupSize) {
        outline->size_builtin = operands[0];
        outline->size_builtin_count++;
    }
    return operands[1] != SpvDecorationSpecId ||
           array_push(&outline->spec_ids, (struct spec_id_decoration){operands[0], operands[2]});
}

static bool read_declaration(struct spirv_outline *outline, const struct spirv_instruction *next)
{
    switch (next->opcode) {
    case SpvOpEntryPoint:
        return array_push(&outline->entry_points,
                          (struct outlined_entry_point){.model = spirv_operand(next, 0),
                                                        .function = spirv_operand(next, 1),
                                                        .name = spirv_text(next, 2),
                                                        .function_name = ""});
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        read_mode(outline, next);
        return true;
    case SpvOpName:
        read_name(outline, next);
        return true;
    case SpvOpSource:
        if (spirv_operand(next, 2) && outline->source_count++ == 0)
            outline->source = next->operands[2];
        return true;
    case SpvOpDecorate:
        return read_decoration(outline, next);
    case SpvOpGroupDecorate:
        outline->has_decoration_groups = true;
        return true;
    default:
        return true;
    }
}

static bool read_code(struct spirv_outline *outline, struct outlined_function *function,
                      const struct classified_instruction *classified)
{
    const struct spirv_instruction *next = &classified->instruction;
    function->counts[STATIC_ALU] += classified->counts_as == SHADER_ALU;
    function->counts[STATIC_TEXTURE] += classified->counts_as == SHADER_TEXTURE;
    function->counts[STATIC_MEMORY] += classified->counts_as == SHADER_MEMORY;
    switch (next->opcode) {
    case SpvOpLoopMerge:
        function->counts[STATIC_LOOPS]++;
        return true;
    case SpvOpFunctionCall:
        function->call_count++;
        return array_push(&outline->calls, spirv_operand(next, 2));
    case SpvOpLine:
        if (!function->file)
            function->file = spirv_operand(next, 0);
        return true;
    case SpvOpExtInst:
        if (spirv_operand(next, 3) == NonSemanticShaderDebugInfo100DebugFunctionDefinition &&
            spirv_walk_set(&outline->walk, next->operands[2]) == SET_SHADER_DEBUG &&
            spirv_outline_function(outline, spirv_operand(next, 5)) == function)
            function->debug_function = spirv_operand(next, 4);
        return true;
    default:
        return true;
    }
}

bool spirv_outline_init(struct spirv_outline *outline, const uint32_t *code, size_t size)
{
    *outline = (struct spirv_outline){0};
    if (!spirv_walk_init(&outline->walk, code, size))
        return false;
    struct outlined_function *function = NULL;
    uint32_t file = 0; /* of an OpLine just before */
    for (struct classified_instruction next; spirv_walk_next(&outline->walk, &next);) {
        uint32_t opcode = next.instruction.opcode;
        if (opcode == SpvOpFunction) {
            if (!array_push(&outline->functions,
                            (struct outlined_function){.offset = next.offset,
                                                       .file = file,
                                                       .first_call = outline->calls.count}))
                return false;
            function = &outline->functions.items[outline->functions.count - 1];
        } else if (opcode == SpvOpFunctionEnd) {
            function = NULL;
        } else if (function ? !read_code(outline, function, &next)
                            : !read_declaration(outline, &next.instruction)) {
            return false;
        }
        file = opcode == SpvOpLine ? spirv_operand(&next.instruction, 0) : 0;
    }
    return outline->walk.reader.count == 0 && outline->functions.count > 0;
}

void spirv_outline_finish(struct spirv_outline *outline)
{
    spirv_walk_finish(&outline->walk);
    array_finish(&outline->entry_points);
    array_finish(&outline->functions);
    array_finish(&outline->calls);
    array_finish(&outline->spec_ids);
}

static int compare_offset(const void *key, const void *item)
{
    uint32_t a = *(const uint32_t *)key, b = ((const struct outlined_function *)item)->offset;
    return (a > b) - (a < b);
}

const struct outlined_function *spirv_outline_function(const struct spirv_outline *outline,
                                                       uint32_t id)
{
    uint32_t offset = spirv_walk_offset(&outline->walk, id);
    return bsearch(&offset, outline->functions.items, outline->functions.count,
                   sizeof(*outline->functions.items), compare_offset);
}

bool spirv_outline_count(const struct spirv_outline *outline, uint32_t function,
                         uint32_t counts[STATIC_COUNT])
{
    /* Item i holds the i-th function that was found, and whether function i was found. */
    struct {
        const struct outlined_function *function;
        bool is_found;
    } *search = memory_alloc(outline->functions.count, sizeof(*search));
    if (!search)
        return false;
    const uint32_t *callees = &function;
    size_t callee_count = 1, found = 0;
    for (size_t next = 0;; next++) {
        for (size_t i = 0; i < callee_count; i++) {
            const struct outlined_function *callee = spirv_outline_function(outline, callees[i]);
            if (callee && !search[callee - outline->functions.items].is_found) {
                search[callee - outline->functions.items].is_found = true;
                search[found++].function = callee;
            }
        }
        if (next == found)
            break;
        const struct outlined_function *caller = search[next].function;
        for (int i = 0; i < STATIC_COUNT; i++)
            counts[i] += caller->counts[i];
        callee_count = caller->call_count;
        if (callee_count)
            callees = &outline->calls.items[caller->first_call];
    }
    memory_free(search);
    return true;
}
