/*
 * Puts the new module together: the program's instructions in their order, and the added ones in
 * the sections where SPIR-V wants them. Other entry points are left out, since they might call the
 * changed functions without having their variables.
 */
#include "layer/shaders/rewrite.h"

#include "layer/shaders/rewrite_code.h"

#define OUTPUT(op, ...) builder_emit(builder, SECTION_OUTPUT, SpvOp##op, WORDS(__VA_ARGS__))

static void output_section(struct module_builder *builder, enum builder_section section)
{
    builder_append(builder, SECTION_OUTPUT, builder->sections[section].items,
                   builder->sections[section].count);
}

static void build_functions(struct counting_code *code)
{
    const uint32_t *words = code->request->code;
    size_t copied = SPIRV_HEADER_WORDS + code->builder->declarations.count;
    for (uint32_t i = 0; i < code->plan->site_count; i++) {
        const struct counting_site *site = &code->plan->sites[i];
        builder_append(code->builder, SECTION_FUNCTIONS, words + copied, site->offset - copied);
        copied = site->offset;
        counting_code_emit_site(code, site);
    }
    builder_append(code->builder, SECTION_FUNCTIONS, words + copied,
                   code->request->size / sizeof(*words) - copied);
    counting_code_emit_functions(code);
}

static void output_header(struct module_builder *builder, const struct rewrite_request *request)
{
    uint32_t header[SPIRV_HEADER_WORDS];
    memcpy(header, request->code, sizeof(header));
    if (request->has_subgroups && header[SPIRV_VERSION_WORD] < SPIRV_VERSION(1, 3))
        header[SPIRV_VERSION_WORD] = SPIRV_VERSION(1, 3);
    header[SPIRV_BOUND_WORD] = builder->bound;
    builder_append(builder, SECTION_OUTPUT, header, SPIRV_HEADER_WORDS);
}

/* A module may declare a capability or an extension twice. */
static void output_requirements(struct module_builder *builder,
                                const struct rewrite_request *request)
{
    OUTPUT(Capability, SpvCapabilityInt64);
    OUTPUT(Capability, SpvCapabilityInt64Atomics);
    OUTPUT(Capability, SpvCapabilityPhysicalStorageBufferAddresses);
    if (request->has_subgroups) {
        OUTPUT(Capability, SpvCapabilityGroupNonUniform);
        OUTPUT(Capability, SpvCapabilityGroupNonUniformBallot);
        OUTPUT(Capability, SpvCapabilityGroupNonUniformArithmetic);
    }
    static const union {
        char text[32];
        uint32_t words[8];
    } extension = {"SPV_KHR_physical_storage_buffer"};
    if (request->code[SPIRV_VERSION_WORD] < SPIRV_VERSION(1, 5))
        builder_emit(builder, SECTION_OUTPUT, SpvOpExtension, extension.words,
                     ARRAY_LENGTH(extension.words));
}

static void output_entry_point(struct module_builder *builder, const struct full_plan *plan,
                               const struct spirv_instruction *entry_point)
{
    uint32_t added = builder->sections[SECTION_INTERFACE].count;
    builder_append(builder, SECTION_OUTPUT,
                   WORDS(entry_point->operands[-1] + (added << SpvWordCountShift)));
    builder_append(builder, SECTION_OUTPUT, entry_point->operands, entry_point->operand_count);
    output_section(builder, SECTION_INTERFACE);
    if (plan->adds_early_tests)
        OUTPUT(ExecutionMode, plan->entry.function, SpvExecutionModeEarlyFragmentTests);
}

static bool follows_decorations(uint32_t opcode)
{
    enum opcode_kind kind = opcode_info(opcode).kind;
    return kind == OPCODE_TYPE || kind == OPCODE_POINTER_TYPE || opcode == SpvOpLine ||
           opcode == SpvOpNoLine;
}

static void output_declarations(struct module_builder *builder, const struct full_plan *plan,
                                const struct rewrite_request *request)
{
    bool has_requirements = false, has_decorations = false;
    struct spirv_reader reader = builder->declarations;
    for (struct spirv_instruction next; spirv_reader_next(&reader, &next);) {
        if (!has_requirements && next.opcode != SpvOpCapability) {
            output_requirements(builder, request);
            has_requirements = true;
        }
        if (!has_decorations && follows_decorations(next.opcode)) {
            output_section(builder, SECTION_DECORATIONS);
            has_decorations = true;
        }
        bool is_mode = next.opcode == SpvOpExecutionMode || next.opcode == SpvOpExecutionModeId;
        if (next.opcode == SpvOpMemoryModel)
            OUTPUT(MemoryModel, SpvAddressingModelPhysicalStorageBuffer64, spirv_operand(&next, 1));
        else if (next.operands - 1 == request->code + plan->entry.offset)
            output_entry_point(builder, plan, &next);
        else if (is_mode ? spirv_operand(&next, 0) == plan->entry.function
                         : next.opcode != SpvOpEntryPoint)
            builder_append(builder, SECTION_OUTPUT, next.operands - 1, 1 + next.operand_count);
    }
    output_section(builder, SECTION_DECLARATIONS);
}

uint32_t *counting_plan_rewrite(const struct counting_plan *plan,
                                const struct rewrite_request *request, uint64_t address,
                                size_t *size)
{
    struct module_builder builder;
    struct counting_code code;
    uint32_t *module = NULL;
    builder_init(&builder, request->code, request->size);
    if (!counting_code_init(&code, &builder, full_plan_of(plan), request, address))
        goto done;
    build_functions(&code);
    output_header(&builder, request);
    output_declarations(&builder, code.plan, request);
    output_section(&builder, SECTION_FUNCTIONS);
    if (builder.has_failed)
        goto done;
    module = builder.sections[SECTION_OUTPUT].items;
    *size = builder.sections[SECTION_OUTPUT].count * sizeof(*module);
    builder.sections[SECTION_OUTPUT].items = NULL;
done:
    counting_code_finish(&code);
    builder_finish(&builder);
    return module;
}
