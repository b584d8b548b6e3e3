/*
 * A counted shader's code, with the executions of each instruction. Loops, listings and coverage
 * are all made from this.
 *
 * It holds only the functions that have spans, and of those only the instructions that do
 * something: no labels, variables, phis or debug information. The module may be any bytes.
 */
#pragma once

#include "cli/analysis/shaders/table.h"
#include "common/spirv/classify.h"

/* As the index of a block, function or loop. */
#define PROFILE_NONE UINT32_MAX

/* Executed instructions. */
struct instruction_counts {
    uint64_t alu, texture, memory;
};

struct profiled_instruction {
    uint64_t executions;
    uint32_t offset; /* in words */
    uint32_t block;  /* an OpFunction belongs to its first block */
    enum shader_amount counts_as;
};

struct profiled_block {
    uint32_t label, function;
    uint32_t first, end; /* its instructions. A block of OpUnreachable has none. */
};

struct profiled_function {
    uint32_t id;
    uint32_t first, end; /* its instructions, from the OpFunction, which counts the calls */
    const char *name;    /* from OpName, or empty */
};

struct shader_profile {
    const struct shader *shader;
    struct spirv_walk walk;                          /* has passed the whole module */
    ARRAY(struct profiled_instruction) instructions; /* in the module's order */
    ARRAY(struct profiled_block) blocks;
    ARRAY(struct profiled_function) functions;
    uint32_t *index_by_id; /* of a block or function */
    struct instruction_counts total;
};

/*
 * The shader must have code and spans, and outlive the profile. Returns NULL, or a constant clause
 * that says what is wrong. Finish the profile either way.
 */
const char *shader_profile_init(struct shader_profile *profile, const struct shader *shader);
void shader_profile_finish(struct shader_profile *profile);

/* These return an index, or PROFILE_NONE. */
uint32_t shader_profile_find_block(const struct shader_profile *profile, uint32_t label);
uint32_t shader_profile_find_function(const struct shader_profile *profile, uint32_t id);

static inline struct spirv_instruction shader_profile_decode(const struct shader_profile *profile,
                                                             uint32_t index)
{
    return spirv_instruction_at(profile->shader->code, profile->instructions.items[index].offset);
}

/* A block's last instruction, or with `back` 1 the one before. An OpNop if there is none. */
struct spirv_instruction shader_profile_block_end(const struct shader_profile *profile,
                                                  uint32_t block, uint32_t back);

static inline void instruction_counts_add(struct instruction_counts *counts,
                                          enum shader_amount counts_as, uint64_t executions)
{
    counts->alu += counts_as == SHADER_ALU ? executions : 0;
    counts->texture += counts_as == SHADER_TEXTURE ? executions : 0;
    counts->memory += counts_as == SHADER_MEMORY ? executions : 0;
}

static inline uint64_t instruction_counts_sum(struct instruction_counts counts)
{
    return counts.alu + counts.texture + counts.memory;
}

/* Whether the instruction adds to `struct instruction_counts`. */
static inline bool profiled_instruction_has_cost(const struct profiled_instruction *instruction)
{
    return instruction->counts_as == SHADER_ALU || instruction->counts_as == SHADER_TEXTURE ||
           instruction->counts_as == SHADER_MEMORY;
}

/* The part of the shader's instructions that `counts` are, from 0 to 1. */
double shader_profile_share(const struct shader_profile *profile, struct instruction_counts counts);
