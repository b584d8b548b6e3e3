/*
 * Walks the instructions of a SPIR-V module. The bytes may be anything, so every word is checked
 * against the module's end and its instruction's end.
 */
#pragma once

#include <spirv/unified1/spirv.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    SPIRV_VERSION_WORD = 1,
    SPIRV_BOUND_WORD = 3,
    SPIRV_HEADER_WORDS = 5,
};

/* As in a module's header. */
#define SPIRV_VERSION(major, minor) ((uint32_t)((major) << 16 | (minor) << 8))

/* The words that have not been read yet. A copy reads them again. */
struct spirv_reader {
    const uint32_t *words;
    size_t count;
};

struct spirv_instruction {
    uint32_t opcode; /* an SpvOp */
    uint32_t operand_count;
    const uint32_t *operands;
};

/* False if the bytes are no module in the host's byte order, which is the only one in Vulkan. */
static inline bool spirv_reader_init(struct spirv_reader *reader, const uint32_t *code, size_t size)
{
    size_t count = size / sizeof(*code);
    if (!code || size % sizeof(*code) || count < SPIRV_HEADER_WORDS || code[0] != SpvMagicNumber)
        return false;
    *reader = (struct spirv_reader){code + SPIRV_HEADER_WORDS, count - SPIRV_HEADER_WORDS};
    return true;
}

/* False at the end of the module, and at an instruction whose length is impossible. */
static inline bool spirv_reader_next(struct spirv_reader *reader,
                                     struct spirv_instruction *instruction)
{
    uint32_t length = reader->count ? reader->words[0] >> SpvWordCountShift : 0;
    if (length == 0 || length > reader->count)
        return false;
    *instruction =
        (struct spirv_instruction){reader->words[0] & SpvOpCodeMask, length - 1, reader->words + 1};
    reader->words += length;
    reader->count -= length;
    return true;
}

/* 0, which is no id, if the instruction is too short. */
static inline uint32_t spirv_operand(const struct spirv_instruction *instruction, uint32_t index)
{
    return index < instruction->operand_count ? instruction->operands[index] : 0;
}

/* The literal string that begins at an operand. Empty if it does not end within the instruction. */
static inline const char *spirv_text(const struct spirv_instruction *instruction, uint32_t index)
{
    if (index >= instruction->operand_count)
        return "";
    const char *text = (const char *)&instruction->operands[index];
    return memchr(text, 0, (instruction->operand_count - index) * sizeof(uint32_t)) ? text : "";
}

/* The instruction at an offset in words, where a reader has found one before. */
static inline struct spirv_instruction spirv_instruction_at(const uint32_t *code, uint32_t offset)
{
    return (struct spirv_instruction){code[offset] & SpvOpCodeMask,
                                      (code[offset] >> SpvWordCountShift) - 1, code + offset + 1};
}
