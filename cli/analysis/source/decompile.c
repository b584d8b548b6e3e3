/*
 * SPIRV-Cross does not say which instructions a statement came from, but it can print a #line for
 * each OpLine. So a copy of the module gets an OpLine, a "mark", before each instruction, with the
 * instruction's index as its line. The marks are then taken out of the GLSL again.
 */
#include <float.h>
#include <stdlib.h>

#include "cli/analysis/source/generated_code.h"
#include "cli/analysis/source/libraries.h"

/* As the line of an instruction that SPIRV-Cross printed in several places. */
#define SEVERAL_LINES UINT32_MAX

struct decompilation {
    const struct shader_profile *profile;
    const struct shader_loops *loops;
    struct generated_code *code;
    struct source_position *positions;
    ARRAY(uint32_t) words; /* the marked module */

    /*
     * A mark in the block that tests a loop's condition turns `for (a; b; c)` into `for (;;)`. So
     * that block gets marks only in a second attempt, if the loop came out that way regardless.
     */
    struct loop_statement {
        uint32_t test_block; /* that gets no marks, or PROFILE_NONE */
        uint32_t line;       /* of its `for`, `while` or `do`; 0 if not known */
    } * statements;
    ARRAY(struct glsl_line {
        uint32_t indent;
        uint32_t loop_line; /* of the innermost loop around it, or 0 */
    })
    lines;
    bool *is_inlined; /* by instruction: it printed nothing, so it is part of a later expression */
};

static bool leaves_loop(const struct shader_profile *profile, const struct shader_loop *loop,
                        uint32_t block)
{
    struct spirv_instruction branch = shader_profile_block_end(profile, block, 0);
    return branch.opcode == SpvOpBranchConditional &&
           (shader_profile_find_block(profile, spirv_operand(&branch, 1)) == loop->merge ||
            shader_profile_find_block(profile, spirv_operand(&branch, 2)) == loop->merge);
}

static uint32_t find_test_block(const struct shader_profile *profile,
                                const struct shader_loop *loop)
{
    struct spirv_instruction branch = shader_profile_block_end(profile, loop->header, 0);
    uint32_t block = branch.opcode == SpvOpBranch
                         ? shader_profile_find_block(profile, spirv_operand(&branch, 0))
                         : loop->header;
    bool tests = block != PROFILE_NONE && block != loop->continue_target &&
                 leaves_loop(profile, loop, block);
    return tests ? block : PROFILE_NONE;
}

/* Blocks that only branch must stay empty, or SPIRV-Cross no longer sees the plain structure. */
static bool gets_mark(const struct decompilation *work, uint32_t index)
{
    uint32_t block = work->profile->instructions.items[index].block;
    uint32_t loop = work->loops->of_block[block];
    uint32_t opcode = shader_profile_decode(work->profile, index).opcode;
    if (opcode == SpvOpFunction || opcode == SpvOpLoopMerge || opcode == SpvOpBranch ||
        opcode == SpvOpReturn ||
        (loop != PROFILE_NONE && work->statements[loop].test_block == block))
        return false;
    uint32_t previous = shader_profile_decode(work->profile, index - 1).opcode;
    return previous != SpvOpLoopMerge && previous != SpvOpSelectionMerge;
}

static bool add_words(struct decompilation *work, const uint32_t *words, size_t count)
{
    if (!array_reserve(&work->words, count))
        return false;
    memcpy(work->words.items + work->words.count, words, count * sizeof(*words));
    work->words.count += count;
    return true;
}

static bool is_own_line(const struct spirv_walk *walk, const struct spirv_instruction *instruction,
                        bool is_in_function)
{
    return instruction->opcode == SpvOpLine || instruction->opcode == SpvOpNoLine ||
           (is_in_function && instruction->opcode == SpvOpExtInst &&
            spirv_walk_set(walk, spirv_operand(instruction, 2)) == SET_SHADER_DEBUG);
}

static bool mark_module(struct decompilation *work)
{
    const struct shader_profile *profile = work->profile;
    const uint32_t *code = profile->shader->code;
    uint32_t file = profile->walk.bound, index = 0;
    /* SPIRV-Cross takes an OpString anywhere before its use. */
    const uint32_t name[] = {3 << SpvWordCountShift | SpvOpString, file, 0};
    struct spirv_reader module;
    work->words.count = 0;
    if (!spirv_reader_init(&module, code, profile->shader->size) ||
        !add_words(work, code, SPIRV_HEADER_WORDS) || !add_words(work, name, ARRAY_LENGTH(name)))
        return false;
    work->words.items[SPIRV_BOUND_WORD]++;

    bool is_in_function = false;
    for (struct spirv_instruction next; spirv_reader_next(&module, &next);) {
        const uint32_t *words = next.operands - 1;
        is_in_function |= next.opcode == SpvOpFunction;
        if (index < profile->instructions.count &&
            words == code + profile->instructions.items[index].offset) {
            const uint32_t mark[] = {4 << SpvWordCountShift | SpvOpLine, file, index, 0};
            if (gets_mark(work, index++) && !add_words(work, mark, ARRAY_LENGTH(mark)))
                return false;
        }
        if (!is_own_line(&profile->walk, &next, is_in_function) &&
            !add_words(work, words, next.operand_count + 1))
            return false;
    }
    return true;
}

static bool begins_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_loop_statement(const char *text)
{
    return begins_with(text, "for (") || begins_with(text, "while (") || strcmp(text, "do") == 0;
}

/* Such as `float _17;`, which SPIRV-Cross prints between a mark and its statement. */
static bool is_bare_declaration(const char *text)
{
    return strchr(text, ' ') && !strpbrk(text, "=(") && !begins_with(text, "return");
}

/* SPIRV-Cross prints all digits of a float: 0.8 is 0.800000011920928955078125. */
static void shorten_floats(char *line)
{
    for (char *at = line; (at = strpbrk(at, "0123456789"));) {
        char *end, shorter[32];
        double value = strtod(at, &end);
        bool is_float = end - at > FLT_DECIMAL_DIG + 2 && memchr(at, '.', (size_t)(end - at)) &&
                        *end != 'l' && value <= FLT_MAX && (float)value == value;
        for (int digits = FLT_DIG; is_float && digits <= FLT_DECIMAL_DIG; digits++) {
            int length = snprintf(shorter, sizeof(shorter), "%.*g", digits, value);
            if (strtof(shorter, NULL) == value && strpbrk(shorter, ".e") && length < end - at) {
                memcpy(at, shorter, (size_t)length);
                end = memmove(at + length, end, strlen(end) + 1);
                break;
            }
        }
        at = end;
    }
}

static bool add_line(struct decompilation *work, const char *line)
{
    struct glsl_line added = {.indent = strspn(line, " ")};
    const char *text = line + added.indent;
    uint32_t previous = work->lines.count;
    if (previous > 0) {
        const struct glsl_line *lines = work->lines.items;
        const char *before = work->code->lines.items[previous - 1] + lines[previous - 1].indent;
        added.loop_line = is_loop_statement(before) ? previous : lines[previous - 1].loop_line;
        /* A loop's braces stand at its own indent. */
        uint32_t inside = added.indent + (*text == '{' || *text == '}');
        while (*text && added.loop_line && lines[added.loop_line - 1].indent >= inside)
            added.loop_line = lines[added.loop_line - 1].loop_line;
    }
    return array_push(&work->lines, added) && array_push(&work->code->lines, line);
}

static void place_marks(struct decompilation *work, const uint32_t *marks, size_t count,
                        bool is_heading)
{
    const struct shader_profile *profile = work->profile;
    uint32_t line = work->lines.count;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = marks[i];
        /* The first mark of a function is also printed before its heading. */
        if (is_heading) {
            uint32_t block = profile->instructions.items[index].block;
            index = profile->functions.items[profile->blocks.items[block].function].first;
        }
        work->positions[index].line = work->positions[index].line ? SEVERAL_LINES : line;
        work->is_inlined[index] = i + 1 < count;
    }
}

static bool read_glsl(struct decompilation *work)
{
    ARRAY(uint32_t) marks = {0};
    bool is_read = true;
    work->lines.count = 0;
    for (char *rest = (char *)text_string(&work->code->text); is_read && *rest;) {
        char *line = rest;
        rest += strcspn(rest, "\n");
        if (*rest)
            *rest++ = 0;
        if (begins_with(line, "#line ")) {
            unsigned long index = strtoul(line + strlen("#line "), NULL, 10);
            is_read = index >= work->profile->instructions.count || array_push(&marks, index);
        } else if (!begins_with(line, "#extension GL_GOOGLE_cpp_style_line_directive")) {
            const char *text = line + strspn(line, " ");
            shorten_floats(line);
            is_read = add_line(work, line);
            if (*text && *text != '{' && *text != '#' && !is_bare_declaration(text)) {
                place_marks(work, marks.items, marks.count, text == line && *text != '}');
                marks.count = 0;
            }
        }
    }
    array_finish(&marks);
    return is_read;
}

static void offer_statement(struct decompilation *work, uint32_t loop, uint32_t inner_line)
{
    if (loop == PROFILE_NONE || inner_line == 0 || inner_line == SEVERAL_LINES)
        return;
    uint32_t line = work->lines.items[inner_line - 1].loop_line,
             *best = &work->statements[loop].line;
    if (line && (*best == 0 || line < *best))
        *best = line;
}

/* A loop's statement is the outermost of those that directly hold something of the loop. */
static void find_statements(struct decompilation *work)
{
    const struct shader_loops *loops = work->loops;
    for (size_t i = 0; i < loops->all.count; i++)
        work->statements[i].line = 0;
    for (size_t i = 0; i < work->profile->instructions.count; i++)
        offer_statement(work, loops->of_block[work->profile->instructions.items[i].block],
                        work->positions[i].line);
    for (size_t i = loops->all.count; i-- > 0;)
        offer_statement(work, loops->all.items[i].parent, work->statements[i].line);
}

static bool attempt(struct decompilation *work)
{
    generated_code_finish(work->code);
    memset(work->positions, 0, work->profile->instructions.count * sizeof(*work->positions));
    if (!mark_module(work))
        return generated_code_fail(work->code, "out of memory");
    struct shader marked = *work->profile->shader;
    marked.code = work->words.items;
    marked.size = work->words.count * sizeof(*marked.code);
    if (!library_decompile(&marked, &work->code->text))
        return false;
    if (!read_glsl(work))
        return generated_code_fail(work->code, "out of memory");
    find_statements(work);
    return true;
}

/* Returns whether there is a loop whose test can have marks at no loss. */
static bool release_test_blocks(struct decompilation *work)
{
    bool released = false;
    for (size_t i = 0; i < work->loops->all.count; i++) {
        struct loop_statement *statement = &work->statements[i];
        if (statement->test_block != PROFILE_NONE &&
            (!statement->line || strstr(work->code->lines.items[statement->line - 1], "(;;)"))) {
            statement->test_block = PROFILE_NONE;
            released = true;
        }
    }
    return released;
}

/* Moves each inlined instruction to the line of the first in its block that uses its result. */
static bool follow_uses(struct decompilation *work)
{
    const struct shader_profile *profile = work->profile;
    uint32_t *users = memory_alloc(profile->walk.bound + 1, sizeof(*users));
    for (uint32_t i = profile->instructions.count; users && i-- > 0;) {
        struct spirv_instruction instruction = shader_profile_decode(profile, i);
        uint32_t result_word = opcode_info(instruction.opcode).result_word;
        uint32_t result = result_word ? spirv_operand(&instruction, result_word - 1) : 0;
        uint32_t user = result < profile->walk.bound ? users[result] : 0;
        if (work->is_inlined[i] && result && user && work->positions[user].line &&
            profile->instructions.items[user].block == profile->instructions.items[i].block)
            work->positions[i] = work->positions[user];
        /* An OpExtInst has its set and number first. Other literals are rarely a result's id. */
        for (uint32_t at = instruction.opcode == SpvOpExtInst ? 4 : result_word;
             at < instruction.operand_count; at++) {
            if (instruction.operands[at] < profile->walk.bound)
                users[instruction.operands[at]] = i;
        }
    }
    bool followed = users != NULL;
    memory_free(users);
    return followed || generated_code_fail(work->code, "out of memory");
}

/* A loop's statement gets what was printed inside it, where no directive can stand. */
static void place_loop_parts(struct decompilation *work)
{
    const struct shader_profile *profile = work->profile;
    for (uint32_t i = 0; i < profile->instructions.count; i++) {
        const struct profiled_instruction *instruction = &profile->instructions.items[i];
        uint32_t loop = work->loops->of_block[instruction->block], *line = &work->positions[i].line;
        if (*line == SEVERAL_LINES)
            *line = 0;
        if (*line == 0 && loop != PROFILE_NONE &&
            (profiled_instruction_has_cost(instruction) ||
             i == shader_loop_instruction(&work->loops->all.items[loop], profile)))
            *line = work->statements[loop].line;
    }
}

bool generated_code_decompile(struct generated_code *code, const struct shader_profile *profile,
                              const struct shader_loops *loops, struct source_position *positions)
{
    if (!library_validate(profile->shader, &code->text))
        return false;
    struct decompilation work = {
        .profile = profile,
        .loops = loops,
        .code = code,
        .positions = positions,
        .statements = memory_alloc(loops->all.count + 1, sizeof(*work.statements)),
        .is_inlined = memory_alloc(profile->instructions.count, sizeof(bool)),
    };
    bool is_made =
        (work.statements && work.is_inlined) || generated_code_fail(code, "out of memory");
    for (size_t i = 0; is_made && i < loops->all.count; i++)
        work.statements[i].test_block = find_test_block(profile, &loops->all.items[i]);
    is_made = is_made && attempt(&work) && (!release_test_blocks(&work) || attempt(&work)) &&
              follow_uses(&work);
    if (is_made)
        place_loop_parts(&work);
    /* Optimised code nests deeply, so a level gets two spaces instead of four. */
    for (size_t i = 0; is_made && i < code->lines.count; i++)
        code->lines.items[i] += work.lines.items[i].indent / 2;
    array_finish(&work.words);
    array_finish(&work.lines);
    memory_free(work.statements);
    memory_free(work.is_inlined);
    return is_made;
}
