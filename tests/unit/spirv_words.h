/* Macros that put a SPIR-V module together, word by word. */
#pragma once

#include "common/spirv/module.h"

#define OP(name, ...)                                                                        \
    (uint32_t)(sizeof((uint32_t[]){0, __VA_ARGS__}) / 4 << SpvWordCountShift | SpvOp##name), \
        __VA_ARGS__
#define BARE(name) (1u << SpvWordCountShift | SpvOp##name)
/* Ids may go up to 99. */
#define HEADER SpvMagicNumber, 0x10000, 0, 100, 0
/* Four characters of a literal string, which is padded with zeros. */
#define TEXT(a, b, c, d) ((a) | (b) << 8 | (c) << 16 | (uint32_t)(d) << 24)
