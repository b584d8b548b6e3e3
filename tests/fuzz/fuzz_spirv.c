/*
 * Passes any bytes as a shader module to the summary, the classification and the rewriter. They
 * must be read within their bounds, and a plan must agree with its module.
 */
#include <stdlib.h>

#include "common/spirv/classify.h"
#include "common/spirv/stage.h"
#include "common/spirv/summary.h"
#include "common/util/memory.h"
#include "layer/shaders/rewrite.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void summarize(const uint32_t *code, size_t size, const char *entry_point)
{
    struct spirv_summary *summary = spirv_summary_create(code, size);
    VkSpecializationMapEntry entry = {.constantID = 7, .offset = 12, .size = 4};
    for (uint32_t stage = 1; stage <= VK_SHADER_STAGE_CALLABLE_BIT_KHR; stage *= 2) {
        struct spirv_shader shader;
        spirv_summary_find(summary, entry_point, stage,
                           &(VkSpecializationInfo){1, &entry, size, code}, &shader);
        require(strlen(shader.source_file) <= size && strlen(shader.debug_name) <= 2 * size);
    }
    memory_free(summary);
}

/* The amounts must be those of the instructions, each times the execution count of its span. */
static void check_counts(const struct counting_plan *plan, const struct rewrite_request *request)
{
    uint64_t *values = memory_alloc(plan->value_count, sizeof(*values));
    uint64_t *executions = memory_alloc(plan->execution_count, sizeof(*executions));
    struct spirv_walk walk;
    require(values && executions && spirv_walk_init(&walk, request->code, request->size));
    for (uint32_t i = 0; i < plan->value_count && i < 256; i++)
        values[i] = i * i + 1;
    uint64_t amounts[SHADER_AMOUNT_COUNT] = {0}, expected[SHADER_AMOUNT_COUNT] = {0}, count = 0;
    counting_plan_read(plan, values, executions, amounts);

    uint32_t span = 0;
    for (struct classified_instruction next; spirv_walk_next(&walk, &next);) {
        if (span < plan->span_count && plan->spans[span].offset == next.offset)
            count = executions[plan->spans[span++].counter];
        else if (next.instruction.opcode == SpvOpFunctionEnd)
            count = 0;
        classified_instruction_add(&next, count, expected);
    }
    require(span == plan->span_count);
    for (int i = SHADER_ALU; i <= SHADER_STORED_BYTES; i++)
        require(amounts[i] == expected[i]);
    spirv_walk_finish(&walk);
    memory_free(executions);
    memory_free(values);
}

static void rewrite(const struct rewrite_request *request)
{
    const char *why_not = NULL;
    struct counting_plan *plan = counting_plan_create(request, &why_not);
    require(plan || why_not);
    if (!plan)
        return;
    check_counts(plan, request);
    size_t size;
    uint32_t *module = counting_plan_rewrite(plan, request, 4096, &size);
    struct spirv_reader reader;
    require(module && spirv_reader_init(&reader, module, size));
    struct spirv_instruction last = {0};
    while (spirv_reader_next(&reader, &last))
        continue;
    require(reader.count == 0 && last.opcode == SpvOpFunctionEnd &&
            module[SPIRV_BOUND_WORD] <= SPIRV_BOUND_MAX);
    memory_free(module);
    memory_free(plan);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint32_t *code = malloc(size + !size);
    if (!code)
        return 0;
    struct rewrite_request request = {
        .code = memcpy(code, data, size), .size = size, .entry_point = "main"};
    struct spirv_reader reader;
    if (spirv_reader_init(&reader, code, size)) {
        /* The generator's number, which nothing else reads. */
        request.has_subgroups = code[2] & 1;
        request.runs_on_cpu = code[2] & 2;
        request.state_allows_early_tests = code[2] & 8;
        for (struct spirv_instruction next; spirv_reader_next(&reader, &next);) {
            if (next.opcode == SpvOpEntryPoint) {
                request.stage = spirv_model_stage(spirv_operand(&next, 0));
                request.entry_point = spirv_text(&next, 2);
            }
        }
    }
    summarize(code, size, request.entry_point);
    rewrite(&request);
    free(code);
    return 0;
}
