/* What the grammar of the build's SPIRV-Headers says about each opcode. It is generated. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum opcode_kind {
    OPCODE_UNKNOWN, /* newer than the build, or with executions that cannot be counted */
    OPCODE_OTHER,
    OPCODE_TYPE,
    OPCODE_POINTER_TYPE, /* typed or not */
    OPCODE_EXTENDED,     /* an instruction of an imported set */
    OPCODE_ALU,
    OPCODE_TEXTURE,
    OPCODE_IMAGE_READ,
    OPCODE_IMAGE_WRITE,
    OPCODE_TILE_READ, /* of an attachment of the current render pass */
    OPCODE_LOAD,      /* the pointer follows the result */
    OPCODE_STORE,     /* the pointer and the object come first */
    OPCODE_COPY,
    OPCODE_ATOMIC_LOAD,
    OPCODE_ATOMIC_STORE,
    OPCODE_ATOMIC_UPDATE,
    OPCODE_DISCARD,
};

struct opcode_info {
    uint8_t kind; /* an enum opcode_kind */
    /* The word of the instruction that holds its result's id, or 0. If it is 2, the result's type
     * is in word 1. */
    uint8_t result_word;
};

extern const struct opcode_info opcode_table[];
extern const uint32_t opcode_table_length;

static inline struct opcode_info opcode_info(uint32_t opcode)
{
    return opcode < opcode_table_length ? opcode_table[opcode] : (struct opcode_info){0};
}
