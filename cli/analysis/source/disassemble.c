#include "cli/analysis/source/generated_code.h"
#include "cli/analysis/source/libraries.h"

/* Returns the newline that ends an instruction, or the end of the text. A string may hold others.
 */
static char *instruction_end(char *at)
{
    for (bool is_quoted = false; *at && (is_quoted || *at != '\n'); at++) {
        if (*at == '"')
            is_quoted = !is_quoted;
        else if (*at == '\\' && at[1])
            at++;
    }
    return at;
}

bool generated_code_disassemble(struct generated_code *code, const struct shader_profile *profile,
                                struct source_position *positions)
{
    const struct shader *shader = profile->shader;
    struct spirv_reader module;
    if (!library_disassemble(shader, &code->text) ||
        !spirv_reader_init(&module, shader->code, shader->size))
        return false;

    size_t index = 0;
    struct spirv_instruction next;
    for (char *line = (char *)text_string(&code->text); *line;) {
        if (!array_push(&code->lines, line))
            return generated_code_fail(code, "out of memory");
        if (index < profile->instructions.count &&
            module.words == shader->code + profile->instructions.items[index].offset)
            positions[index++] = (struct source_position){.line = code->lines.count};
        line = instruction_end(line);
        if (!spirv_reader_next(&module, &next))
            break;
        if (*line)
            *line++ = 0;
    }
    return index == profile->instructions.count ||
           generated_code_fail(code, "the disassembly does not have a line for each instruction");
}
