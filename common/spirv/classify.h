/*
 * Walks a module and says what each instruction counts as. docs/shader-opcodes.md has the rules.
 *
 * The opcode alone does not tell: a load counts only through a pointer to memory, and its bytes
 * follow from its type. So a walk remembers where each id was defined. The bytes may be anything.
 * One thread at a time may use a walk.
 */
#pragma once

#include "common/model/shader.h"
#include "common/spirv/module.h"
#include "common/spirv/opcodes.h"

/* As `counts_as` of an instruction that adds to no amount. */
#define COUNTS_AS_NOTHING SHADER_AMOUNT_COUNT

/* SPIR-V's universal limit of a module's id bound. */
#define SPIRV_BOUND_MAX 4194303

struct classified_instruction {
    struct spirv_instruction instruction;
    uint32_t offset;       /* in words from the start of the module, like `code_span.offset` */
    enum opcode_kind kind; /* also OPCODE_UNKNOWN for an instruction of an unknown imported set */
    /* One execution adds 1 to this: SHADER_ALU, SHADER_TEXTURE, SHADER_MEMORY or SHADER_DISCARDS.
     */
    enum shader_amount counts_as;
    uint32_t loaded_bytes, stored_bytes;
};

enum instruction_set {
    SET_UNKNOWN,
    SET_ARITHMETIC,   /* GLSL.std.450 and AMD's sets */
    SET_SHADER_DEBUG, /* NonSemantic.Shader.DebugInfo.100 */
    SET_NON_SEMANTIC, /* any other that has no effect on the results */
};

struct spirv_walk {
    const uint32_t *code;
    struct spirv_reader reader; /* words are left in it at the end only if the module is damaged */
    uint32_t bound;
    struct walked_id {
        uint32_t offset; /* of its definition; 0 until the walk has passed that */
        /* Of a type its bytes, of a value its type, of an import its enum instruction_set. */
        uint32_t detail;
    } * ids;
};

/* False if the bytes are no module, or memory runs out. The code must outlive the walk. */
bool spirv_walk_init(struct spirv_walk *walk, const uint32_t *code, size_t size);
/* Also accepts a walk whose init failed. */
void spirv_walk_finish(struct spirv_walk *walk);

/* Gives every instruction in turn, the declarations too. False at the end. */
bool spirv_walk_next(struct spirv_walk *walk, struct classified_instruction *next);

/* Where `id` was defined, among the instructions that were walked; else 0. */
uint32_t spirv_walk_offset(const struct spirv_walk *walk, uint32_t id);
/* The instruction that defined `id`, among those that were walked; else an OpNop. */
struct spirv_instruction spirv_walk_definition(const struct spirv_walk *walk, uint32_t id);
/* The value of an OpConstant of one word, or the default of such an OpSpecConstant; else 0. */
uint32_t spirv_walk_constant(const struct spirv_walk *walk, uint32_t id);
/* The text of an OpString; else "". */
const char *spirv_walk_string(const struct spirv_walk *walk, uint32_t id);
/* The set that `id` imports. */
enum instruction_set spirv_walk_set(const struct spirv_walk *walk, uint32_t id);
/* The declaration of the type of a value, or an OpNop. */
struct spirv_instruction spirv_walk_type(const struct spirv_walk *walk, uint32_t value);
/* Where the value `id` points to. SpvStorageClassMax if it is no pointer. */
uint32_t spirv_walk_storage_class(const struct spirv_walk *walk, uint32_t id);
/* Whether an access through this pointer is a memory instruction. */
bool spirv_walk_points_to_memory(const struct spirv_walk *walk, uint32_t pointer);

/* Adds `executions` of an instruction to `amounts`. */
static inline void classified_instruction_add(const struct classified_instruction *classified,
                                              uint64_t executions,
                                              uint64_t amounts[SHADER_AMOUNT_COUNT])
{
    if (classified->counts_as == COUNTS_AS_NOTHING)
        return;
    amounts[classified->counts_as] += executions;
    amounts[SHADER_LOADED_BYTES] += executions * classified->loaded_bytes;
    amounts[SHADER_STORED_BYTES] += executions * classified->stored_bytes;
}
