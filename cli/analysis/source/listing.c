#include "cli/analysis/source/listing.h"

#include <stdlib.h>

#include "cli/analysis/source/source_text.h"

/* One line of some text. Through #line, several of them can claim one position. */
struct text_line {
    struct source_position position;
    uint32_t order;
    bool may_have_code;
    const char *text; /* NULL if it only says that an instruction has this position */
};

struct listing_builder {
    struct code_listing *listing;
    ARRAY(struct text_line) lines;
};

static bool add_line(struct listing_builder *builder, struct source_position position,
                     const char *text, bool may_have_code)
{
    uint32_t order = builder->lines.count;
    return array_push(&builder->lines, (struct text_line){position, order, may_have_code, text});
}

/* A text can also give lines to the files that its directives name. */
static bool add_source_text(struct listing_builder *builder, uint32_t own_file, struct text *text,
                            enum text_origin origin)
{
    struct code_listing *listing = builder->listing;
    const char *bytes = text_string(text);
    char *copy = arena_copy(&listing->arena, bytes, strlen(bytes) + 1);
    if (!copy)
        return false;
    struct source_text source;
    for (source_text_init(&source, copy); source_text_next(&source);) {
        uint32_t index =
            *source.file ? debug_lines_find_file(&listing->debug, source.file) : own_file;
        struct listing_file *file = index == PROFILE_NONE ? NULL : &listing->files.items[index];
        if (!file || !file->has_code || (file->origin != TEXT_MISSING && file->origin != origin))
            continue;
        file->origin = origin;
        if (!add_line(builder, (struct source_position){index, source.number}, source.line,
                      source.may_have_code))
            return false;
    }
    return true;
}

static bool add_file_on_disk(struct listing_builder *builder, uint32_t index,
                             struct source_folders folders)
{
    struct listing_file *file = &builder->listing->files.items[index];
    char path[PATH_MAX];
    if (!file->has_code || !source_file_find(folders, file->name, path))
        return true;
    struct text text = {0};
    bool added = (file->path = arena_copy_text(&builder->listing->arena, path, sizeof(path))) &&
                 (file->origin != TEXT_MISSING || !source_file_read(path, &text) ||
                  add_source_text(builder, index, &text, TEXT_FROM_DISK));
    return text_finish(&text) && added;
}

static bool add_sources(struct listing_builder *builder, struct source_folders folders)
{
    struct code_listing *listing = builder->listing;
    struct debug_lines *debug = &listing->debug;
    for (size_t i = 0; i < debug->files.count; i++) {
        if (!array_push(&listing->files, (struct listing_file){.name = debug->files.items[i].name}))
            return false;
    }
    for (size_t i = 0; i < listing->profile.instructions.count; i++) {
        listing->positions[i] = debug->positions[i];
        if (debug->positions[i].line > 0)
            listing->files.items[debug->positions[i].file].has_code = true;
    }
    bool added = true;
    for (uint32_t i = 0; added && i < debug->files.count; i++)
        added = add_source_text(builder, i, &debug->files.items[i].text, TEXT_EMBEDDED);
    for (uint32_t i = 0; added && i < debug->files.count; i++)
        added = add_file_on_disk(builder, i, folders);
    return added;
}

static bool add_generated_code(struct listing_builder *builder)
{
    struct code_listing *listing = builder->listing;
    struct listing_file file = {.name = "", .origin = TEXT_GENERATED, .has_code = true};
    bool added = array_push(&listing->files, file);
    for (uint32_t i = 0; added && i < listing->generated.lines.count; i++)
        added = add_line(builder, (struct source_position){.line = i + 1},
                         listing->generated.lines.items[i], true);
    return added;
}

static bool try_view(struct code_listing *listing, enum listing_view view)
{
    if (view == VIEW_SOURCE) {
        if (!listing->debug.has_lines)
            text_add(&listing->why_not[view], "the module has no line information");
        return listing->debug.has_lines;
    }
    if (view == VIEW_GLSL ? generated_code_decompile(&listing->generated, &listing->profile,
                                                     &listing->loops, listing->positions)
                          : generated_code_disassemble(&listing->generated, &listing->profile,
                                                       listing->positions))
        return true;
    text_add(&listing->why_not[view], text_string(&listing->generated.text));
    generated_code_finish(&listing->generated);
    memset(listing->positions, 0,
           listing->profile.instructions.count * sizeof(*listing->positions));
    return false;
}

static int compare_numbers(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

static int compare_text_lines(const void *first, const void *second)
{
    const struct text_line *a = first, *b = second;
    int order = compare_numbers(a->position.file, b->position.file);
    order = order ? order : compare_numbers(a->position.line, b->position.line);
    return order ? order : compare_numbers(a->order, b->order);
}

static int compare_with_line(const void *key, const void *item)
{
    const struct source_position *position = key;
    const struct listing_line *line = item;
    int order = compare_numbers(position->file, line->file);
    return order ? order : compare_numbers(position->line, line->number);
}

static struct listing_line *find_line(const struct code_listing *listing,
                                      struct source_position position)
{
    return position.line == 0 || listing->lines.count == 0
               ? NULL
               : bsearch(&position, listing->lines.items, listing->lines.count,
                         sizeof(*listing->lines.items), compare_with_line);
}

/* Of several texts for one position the last is taken, but never a comment in place of code. */
static bool merge_lines(struct listing_builder *builder)
{
    struct code_listing *listing = builder->listing;
    if (builder->lines.count > 1)
        qsort(builder->lines.items, builder->lines.count, sizeof(*builder->lines.items),
              compare_text_lines);
    struct listing_line *line = NULL;
    bool has_code_text = false;
    for (size_t i = 0; i < builder->lines.count; i++) {
        const struct text_line *next = &builder->lines.items[i];
        if (!line || compare_with_line(&next->position, line) != 0) {
            struct listing_file *file = &listing->files.items[next->position.file];
            if (!array_push(&listing->lines, (struct listing_line){.file = next->position.file,
                                                                   .number = next->position.line}))
                return false;
            file->first = file->end ? file->first : listing->lines.count - 1;
            file->end = listing->lines.count;
            line = &listing->lines.items[file->end - 1];
            has_code_text = false;
        }
        if (!next->text || (has_code_text && !next->may_have_code))
            continue;
        line->is_ambiguous |= has_code_text && strcmp(line->text, next->text) != 0;
        line->text = next->text;
        has_code_text = next->may_have_code;
    }
    return true;
}

static void count_lines(struct code_listing *listing)
{
    for (size_t i = 0; i < listing->profile.instructions.count; i++) {
        const struct profiled_instruction *instruction = &listing->profile.instructions.items[i];
        struct listing_line *line = find_line(listing, listing->positions[i]);
        instruction_counts_add(line ? &line->counts : &listing->unplaced, instruction->counts_as,
                               instruction->executions);
        if (!line)
            continue;
        struct listing_file *file = &listing->files.items[line->file];
        instruction_counts_add(&file->counts, instruction->counts_as, instruction->executions);
        file->lacks_lines |= !line->text && file->origin != TEXT_MISSING;
        line->has_code = true;
        if (instruction->executions > line->executions)
            line->executions = instruction->executions;
    }
}

static bool make_lines(struct code_listing *listing, struct source_folders folders)
{
    struct listing_builder builder = {.listing = listing};
    bool made =
        listing->view == VIEW_BEST || (listing->view == VIEW_SOURCE ? add_sources(&builder, folders)
                                                                    : add_generated_code(&builder));
    for (size_t i = 0; made && i < listing->profile.instructions.count; i++)
        made = listing->positions[i].line == 0 ||
               add_line(&builder, listing->positions[i], NULL, false);
    made = made && merge_lines(&builder);
    if (made)
        count_lines(listing);
    array_finish(&builder.lines);
    return made;
}

const char *listing_init(struct code_listing *listing, const struct shader *shader,
                         enum listing_view view, struct source_folders folders)
{
    *listing = (struct code_listing){0};
    const char *problem = shader_profile_init(&listing->profile, shader);
    if (problem)
        return problem;
    listing->positions =
        memory_alloc(listing->profile.instructions.count, sizeof(*listing->positions));
    if (!listing->positions || !shader_loops_init(&listing->loops, &listing->profile) ||
        !debug_lines_init(&listing->debug, &listing->profile))
        return "out of memory";

    for (enum listing_view next = VIEW_SOURCE; !listing->view && next <= VIEW_SPIRV; next++) {
        if ((view == VIEW_BEST || view == next) && try_view(listing, next))
            listing->view = next;
    }
    if (view != VIEW_BEST && listing->view != view)
        return text_string(&listing->why_not[view]);
    return make_lines(listing, folders) ? NULL : "out of memory";
}

void listing_finish(struct code_listing *listing)
{
    arena_finish(&listing->arena);
    generated_code_finish(&listing->generated);
    memory_free(listing->positions);
    array_finish(&listing->lines);
    array_finish(&listing->files);
    for (size_t i = 0; i < ARRAY_LENGTH(listing->why_not); i++)
        text_finish(&listing->why_not[i]);
    debug_lines_finish(&listing->debug);
    shader_loops_finish(&listing->loops);
    shader_profile_finish(&listing->profile);
}

const struct listing_line *listing_find_loop(const struct code_listing *listing,
                                             const struct shader_loop *loop)
{
    return find_line(listing, source_position_of_loop(listing->positions, &listing->profile,
                                                      &listing->loops, loop));
}
