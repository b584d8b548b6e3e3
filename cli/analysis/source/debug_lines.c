#include "cli/analysis/source/debug_lines.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include "common/os/path.h"

/* The operands of an OpExtInst. */
enum {
    EXTENDED_SET = 2,
    EXTENDED_NUMBER,
    EXTENDED_FIRST,
};

struct line_reader {
    struct debug_lines *lines;
    const struct spirv_walk *walk;
    struct source_position position;
    uint32_t continued_file; /* that the next continuation of a text belongs to */
    size_t embeddable;       /* in bytes. Many instructions could refer to one long string. */
    bool failed;
};

uint32_t debug_lines_find_file(const struct debug_lines *lines, const char *name)
{
    uint32_t hash = hash_name(0, name), probe = 0;
    for (uint32_t i; (i = hash_index_next(&lines->by_name, hash, &probe)) != HASH_INDEX_NONE;) {
        if (strcmp(lines->files.items[i].name, name) == 0)
            return i;
    }
    return PROFILE_NONE;
}

static uint32_t file_of(struct line_reader *reader, uint32_t name_id)
{
    struct debug_lines *lines = reader->lines;
    const char *name = spirv_walk_string(reader->walk, name_id);
    uint32_t file = debug_lines_find_file(lines, name);
    if (file != PROFILE_NONE)
        return file;
    file = lines->files.count;
    reader->failed |= !array_push(&lines->files, (struct debug_file){.name = name}) ||
                      !hash_index_add(&lines->by_name, hash_name(0, name), file);
    return file;
}

static void continue_text(struct line_reader *reader, const char *text)
{
    size_t length = strlen(text);
    if (reader->failed || reader->continued_file == PROFILE_NONE || length > reader->embeddable)
        return;
    struct text *whole = &reader->lines->files.items[reader->continued_file].text;
    reader->embeddable -= length;
    text_bytes(whole, text, length);
    reader->failed = whole->error != 0;
}

static void begin_text(struct line_reader *reader, uint32_t name_id, const char *text)
{
    uint32_t file = file_of(reader, name_id);
    bool is_first = !reader->failed && reader->lines->files.items[file].text.length == 0;
    reader->continued_file = is_first ? file : PROFILE_NONE;
    continue_text(reader, text);
}

static void read_extended(struct line_reader *reader, const struct spirv_instruction *instruction)
{
    uint32_t first = spirv_operand(instruction, EXTENDED_FIRST);
    uint32_t second = spirv_operand(instruction, EXTENDED_FIRST + 1);
    switch (spirv_operand(instruction, EXTENDED_NUMBER)) {
    case NonSemanticShaderDebugInfo100DebugSource:
        begin_text(reader, first, spirv_walk_string(reader->walk, second));
        break;
    case NonSemanticShaderDebugInfo100DebugSourceContinued:
        continue_text(reader, spirv_walk_string(reader->walk, first));
        break;
    case NonSemanticShaderDebugInfo100DebugLine: {
        struct spirv_instruction source = spirv_walk_definition(reader->walk, first);
        reader->position.file = file_of(reader, spirv_operand(&source, EXTENDED_FIRST));
        reader->position.line = spirv_walk_constant(reader->walk, second);
        break;
    }
    case NonSemanticShaderDebugInfo100DebugNoLine:
        reader->position.line = 0;
        break;
    default:
        break;
    }
}

static void read_instruction(struct line_reader *reader,
                             const struct spirv_instruction *instruction)
{
    switch (instruction->opcode) {
    case SpvOpSource:
        begin_text(reader, spirv_operand(instruction, 2), spirv_text(instruction, 3));
        break;
    case SpvOpSourceContinued:
        continue_text(reader, spirv_text(instruction, 0));
        break;
    case SpvOpLine:
        reader->position.file = file_of(reader, spirv_operand(instruction, 0));
        reader->position.line = spirv_operand(instruction, 1);
        break;
    case SpvOpNoLine:
    case SpvOpFunctionEnd:
        reader->position.line = 0;
        break;
    case SpvOpExtInst:
        if (spirv_walk_set(reader->walk, spirv_operand(instruction, EXTENDED_SET)) ==
            SET_SHADER_DEBUG)
            read_extended(reader, instruction);
        break;
    default:
        break;
    }
}

bool debug_lines_init(struct debug_lines *lines, const struct shader_profile *profile)
{
    const struct shader *shader = profile->shader;
    size_t count = profile->instructions.count;
    *lines = (struct debug_lines){.positions = memory_alloc(count, sizeof(*lines->positions))};
    struct line_reader reader = {.lines = lines,
                                 .walk = &profile->walk,
                                 .continued_file = PROFILE_NONE,
                                 .embeddable = 2 * shader->size};
    struct spirv_reader module;
    if (!lines->positions || !spirv_reader_init(&module, shader->code, shader->size))
        return false;

    struct spirv_instruction next;
    for (uint32_t index = 0; index < count && !reader.failed;) {
        const struct profiled_instruction *profiled = &profile->instructions.items[index];
        bool is_profiled = module.words == shader->code + profiled->offset;
        if (!spirv_reader_next(&module, &next))
            break;
        read_instruction(&reader, &next);
        if (!is_profiled)
            continue;
        lines->positions[index++] = reader.position;
        lines->has_lines |= reader.position.line > 0 && next.opcode != SpvOpFunction;
        /* A line lasts until the end of its block. */
        if (index == profile->blocks.items[profiled->block].end)
            reader.position.line = 0;
    }
    return !reader.failed;
}

void debug_lines_finish(struct debug_lines *lines)
{
    for (size_t i = 0; i < lines->files.count; i++)
        text_finish(&lines->files.items[i].text);
    array_finish(&lines->files);
    hash_index_finish(&lines->by_name);
    memory_free(lines->positions);
}

struct source_position source_position_of_loop(const struct source_position *positions,
                                               const struct shader_profile *profile,
                                               const struct shader_loops *loops,
                                               const struct shader_loop *loop)
{
    struct source_position position = positions[shader_loop_instruction(loop, profile)];
    for (uint32_t i = loop->first; position.line == 0 && i < loop->end; i++) {
        if (shader_loops_contain(loops, loop, profile->instructions.items[i].block))
            position = positions[i];
    }
    return position;
}

void debug_lines_name_loop(struct text *out, const struct debug_lines *lines,
                           const struct shader_profile *profile, const struct shader_loops *loops,
                           const struct shader_loop *loop)
{
    struct source_position position =
        source_position_of_loop(lines->positions, profile, loops, loop);
    if (position.line > 0) {
        const char *file = os_path_file_name(lines->files.items[position.file].name);
        text_format(out, "%s%s%u", file, *file ? ":" : "line ", position.line);
        return;
    }
    const struct profiled_block *header = &profile->blocks.items[loop->header];
    const char *function = profile->functions.items[header->function].name;
    /* glslang appends the parameters' types, as in "wave(f1;". */
    int length = (int)strcspn(function, "(");
    text_format(out, "%%%u%s%.*s", header->label, length ? " in " : "", length, function);
}
