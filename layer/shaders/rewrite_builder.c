#include "layer/shaders/rewrite_builder.h"

void builder_init(struct module_builder *builder, const uint32_t *code, size_t size)
{
    *builder = (struct module_builder){.bound = code[SPIRV_BOUND_WORD]};
    spirv_reader_init(&builder->declarations, code, size);
    struct spirv_reader reader = builder->declarations;
    size_t count = 0;
    for (struct spirv_instruction next;
         spirv_reader_next(&reader, &next) && next.opcode != SpvOpFunction;)
        count += 1 + next.operand_count;
    builder->declarations.count = count;
}

void builder_finish(struct module_builder *builder)
{
    for (int i = 0; i < SECTION_COUNT; i++)
        array_finish(&builder->sections[i]);
}

void builder_append(struct module_builder *builder, enum builder_section section,
                    const uint32_t *words, size_t count)
{
    __typeof__(*builder->sections) *array = &builder->sections[section];
    if (count == 0 || builder->has_failed)
        return;
    if (!array_reserve(array, count)) {
        builder->has_failed = true;
        return;
    }
    memcpy(array->items + array->count, words, count * sizeof(*words));
    array->count += count;
}

static uint32_t first_word(SpvOp opcode, size_t operand_count)
{
    return (uint32_t)(operand_count + 1) << SpvWordCountShift | opcode;
}

void builder_emit(struct module_builder *builder, enum builder_section section, SpvOp opcode,
                  const uint32_t *operands, size_t count)
{
    builder_append(builder, section, WORDS(first_word(opcode, count)));
    builder_append(builder, section, operands, count);
}

uint32_t builder_value(struct module_builder *builder, enum builder_section section, SpvOp opcode,
                       uint32_t type, const uint32_t *operands, size_t count)
{
    uint32_t id = builder_id(builder);
    builder_append(builder, section, WORDS(first_word(opcode, 2 + count), type, id));
    builder_append(builder, section, operands, count);
    return id;
}

static uint32_t find_type(struct spirv_reader reader, SpvOp opcode, const uint32_t *operands,
                          size_t count)
{
    for (struct spirv_instruction next; spirv_reader_next(&reader, &next);) {
        if (next.opcode == (uint32_t)opcode && next.operand_count == 1 + count &&
            (count == 0 || memcmp(next.operands + 1, operands, count * sizeof(*operands)) == 0))
            return next.operands[0];
    }
    return 0;
}

uint32_t builder_type(struct module_builder *builder, SpvOp opcode, const uint32_t *operands,
                      size_t count)
{
    struct spirv_reader added = {builder->sections[SECTION_DECLARATIONS].items,
                                 builder->sections[SECTION_DECLARATIONS].count};
    uint32_t id = find_type(added, opcode, operands, count);
    if (id || (id = find_type(builder->declarations, opcode, operands, count)))
        return id;
    id = builder_id(builder);
    builder_append(builder, SECTION_DECLARATIONS, WORDS(first_word(opcode, 1 + count), id));
    builder_append(builder, SECTION_DECLARATIONS, operands, count);
    return id;
}
