/* Text that stands in for a shader's source: GLSL from SPIRV-Cross, or the disassembly. */
#pragma once

#include "cli/analysis/source/debug_lines.h"

/* Initialize with zeros. */
struct generated_code {
    struct text text;          /* owns the lines; after a failure, a clause that says why */
    ARRAY(const char *) lines; /* line 1 comes first */
};

/*
 * These fill `positions`, which has one for each instruction of the profile. They return false if
 * the library fails or memory runs out. Finish the code either way.
 */
bool generated_code_decompile(struct generated_code *code, const struct shader_profile *profile,
                              const struct shader_loops *loops, struct source_position *positions);
bool generated_code_disassemble(struct generated_code *code, const struct shader_profile *profile,
                                struct source_position *positions);

static inline void generated_code_finish(struct generated_code *code)
{
    text_finish(&code->text);
    array_finish(&code->lines);
    *code = (struct generated_code){0};
}

/* For those two functions. Returns false. */
static inline bool generated_code_fail(struct generated_code *code, const char *why)
{
    generated_code_finish(code);
    text_add(&code->text, why);
    return false;
}
