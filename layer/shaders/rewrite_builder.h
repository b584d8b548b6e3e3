/*
 * Collects the instructions that the rewriter adds to a module, section by section.
 *
 * When memory runs out, the builder remembers that and drops the instruction, so that its callers
 * need check only once, at the end.
 */
#pragma once

#include "common/spirv/module.h"
#include "common/util/memory.h"

enum builder_section {
    SECTION_OUTPUT,    /* the finished module */
    SECTION_INTERFACE, /* no instructions, but the ids to add to the entry point */
    SECTION_DECORATIONS,
    SECTION_DECLARATIONS,
    SECTION_FUNCTIONS,
    SECTION_COUNT,
};

struct module_builder {
    struct spirv_reader declarations; /* of the program's module, up to its first function */
    uint32_t bound;
    bool has_failed;
    ARRAY(uint32_t) sections[SECTION_COUNT];
};

/* A list of operands, as the two last arguments of the functions below. */
#define WORDS(...) \
    (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

/* `code` is a module that has a plan. */
void builder_init(struct module_builder *builder, const uint32_t *code, size_t size);
void builder_finish(struct module_builder *builder);

static inline uint32_t builder_id(struct module_builder *builder)
{
    return builder->bound++;
}

void builder_append(struct module_builder *builder, enum builder_section section,
                    const uint32_t *words, size_t count);
void builder_emit(struct module_builder *builder, enum builder_section section, SpvOp opcode,
                  const uint32_t *operands, size_t count);
/* Emits an instruction with a result, and returns that. */
uint32_t builder_value(struct module_builder *builder, enum builder_section section, SpvOp opcode,
                       uint32_t type, const uint32_t *operands, size_t count);
/* Finds or declares a type. SPIR-V forbids declaring most types twice. */
uint32_t builder_type(struct module_builder *builder, SpvOp opcode, const uint32_t *operands,
                      size_t count);
