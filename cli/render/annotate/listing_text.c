#include "cli/render/annotate/listing_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "cli/analysis/shaders/wording.h"
#include "cli/support/table.h"
#include "cli/support/units.h"
#include "common/model/kinds.h"

#define NOTE_INDENT 6
#define TAB_WIDTH 4

struct listing_page {
    struct page page;
    const struct code_listing *listing;
    const struct shader *shader;
    const struct shader_table *shaders;
    struct excerpt excerpt;
    struct table table;
    struct text cell;
};

#define NOTE(view, ...) \
    page_paragraph(&(view)->page, STYLE_WARNING, "Note", NOTE_INDENT, __VA_ARGS__)

/* A program that never presents has totals, and any other the means of a frame. */
static uint64_t period_count(const struct listing_page *view)
{
    return view->shaders->is_per_run ? 1 : view->shaders->counted_frames;
}

static const char *period_name(const struct listing_page *view)
{
    return view->shaders->is_per_run ? "in total" : "per frame";
}

static struct number_text count_text(const struct listing_page *view, uint64_t count)
{
    return units_count((double)count / (double)period_count(view));
}

static struct number_text share_of(const struct listing_page *view,
                                   struct instruction_counts counts)
{
    return units_share(shader_profile_share(&view->listing->profile, counts));
}

static void print_table(struct listing_page *view)
{
    view->page.failed |= !table_print(&view->table, &view->page);
}

/* Adds a cell with what has been written to `view->cell`. */
static void end_cell(struct listing_page *view, enum style style)
{
    table_cell(&view->table, style, text_string(&view->cell));
    view->cell.length = 0;
}

static void end_heading(struct listing_page *view)
{
    page_heading(&view->page, text_string(&view->cell));
    view->cell.length = 0;
}

static void end_paragraph(struct listing_page *view, enum style style)
{
    page_paragraph(&view->page, style, NULL, 0, "%s", text_string(&view->cell));
    view->cell.length = 0;
}

/* A kind of instruction that the shader never executed has no column, except in its totals. */
static void add_count_columns(struct listing_page *view)
{
    struct instruction_counts total = view->listing->profile.total;
    table_column(&view->table, ROLE_NUMBER, "ALU");
    if (total.texture > 0)
        table_column(&view->table, ROLE_NUMBER, "texture");
    if (total.memory > 0)
        table_column(&view->table, ROLE_NUMBER, "memory");
}

static void add_count(struct listing_page *view, enum style style, uint64_t count)
{
    table_cell(&view->table, style, count ? count_text(view, count).text : "");
}

static void add_counts(struct listing_page *view, enum style style,
                       struct instruction_counts counts)
{
    struct instruction_counts total = view->listing->profile.total;
    add_count(view, style, counts.alu);
    if (total.texture > 0)
        add_count(view, style, counts.texture);
    if (total.memory > 0)
        add_count(view, style, counts.memory);
}

static void add_totals(struct listing_page *view, const char *name, uint64_t divisor)
{
    struct instruction_counts total = view->listing->profile.total;
    const uint64_t counts[] = {view->shader->amounts[SHADER_INVOCATIONS], total.alu, total.texture,
                               total.memory};
    table_cell(&view->table, STYLE_PLAIN, name);
    for (size_t i = 0; i < ARRAY_LENGTH(counts); i++)
        table_cell(&view->table, STYLE_PLAIN,
                   units_count(divisor ? (double)counts[i] / (double)divisor : NAN).text);
}

static void print_title(struct listing_page *view)
{
    const struct shader *shader = view->shader;
    struct text *text = &view->cell;
    shader_append_title(text, shader);
    end_paragraph(view, STYLE_BOLD);
    text_format(text, "Module %08" PRIx32 ", entry point %s", shader->module_hash,
                shader->entry_point);
    if (shader->uses.count > 0)
        text_format(text, ", in pipeline %s", shader->uses.items[0].pipeline->name);
    if (shader->uses.count > 1)
        text_format(text, " and %zu more", shader->uses.count - 1);
    end_paragraph(view, STYLE_PLAIN);
}

static void print_head(struct listing_page *view)
{
    const struct shader_table *shaders = view->shaders;
    double all = shaders->instructions ? (double)shaders->instructions : NAN;
    print_title(view);
    text_format(&view->cell, "%s of all shader instructions in ",
                units_share((double)shader_instructions(view->shader) / all).text);
    shader_table_append_frames(&view->cell, shaders);
    end_paragraph(view, STYLE_PLAIN);
    fputc('\n', view->page.out);
    static const char *const headings[] = {"", "invocations", "ALU", "texture", "memory"};
    for (size_t i = 0; i < ARRAY_LENGTH(headings); i++)
        table_column(&view->table, i ? ROLE_NUMBER : ROLE_TEXT, headings[i]);
    add_totals(view, period_name(view), period_count(view));
    add_totals(view, "per invocation", view->shader->amounts[SHADER_INVOCATIONS]);
    print_table(view);
}

void listing_text_add_loop(struct text *text, const struct code_listing *listing,
                           const struct shader_loop *loop)
{
    debug_lines_name_loop(text, &listing->debug, &listing->profile, &listing->loops, loop);
    const struct listing_line *line = listing_find_loop(listing, loop);
    if (line && listing->view != VIEW_SOURCE)
        text_format(text, ", line %" PRIu32 " below", line->number);
    uint32_t outer = loop->parent;
    while (outer != PROFILE_NONE && !listing->loops.all.items[outer].has_repeated)
        outer = listing->loops.all.items[outer].parent;
    if (outer != PROFILE_NONE) {
        text_add(text, ", inside ");
        debug_lines_name_loop(text, &listing->debug, &listing->profile, &listing->loops,
                              &listing->loops.all.items[outer]);
    }
}

static void add_loop(struct listing_page *view, const struct shader_loop *loop)
{
    text_format(&view->cell, "%s%s", loop->is_lower_bound ? ">=" : "",
                share_of(view, loop->counts).text);
    end_cell(view, STYLE_BOLD);
    add_count(view, STYLE_PLAIN, loop->entries);
    table_cell(
        &view->table, STYLE_PLAIN,
        units_count(loop->entries ? (double)loop->rounds / (double)loop->entries : NAN).text);
    add_counts(view, STYLE_PLAIN, loop->counts);
    listing_text_add_loop(&view->cell, view->listing, loop);
    end_cell(view, STYLE_PLAIN);
}

static void print_loops(struct listing_page *view)
{
    const struct shader_loops *loops = &view->listing->loops;
    size_t shown = view->excerpt.loop_count;
    if (shown == 0)
        return;
    text_format(&view->cell, "Hot loops, %s, with the functions that they call", period_name(view));
    end_heading(view);
    table_column(&view->table, ROLE_NUMBER, "share");
    table_column(&view->table, ROLE_NUMBER, "entries");
    table_column(&view->table, ROLE_NUMBER, "rounds each");
    add_count_columns(view);
    table_column(&view->table, ROLE_TEXT, "loop");
    bool has_lower_bound = false;
    for (size_t i = 0; i < shown; i++) {
        add_loop(view, loops->hot.items[i]);
        has_lower_bound |= loops->hot.items[i]->is_lower_bound;
    }
    print_table(view);
    if (has_lower_bound)
        page_paragraph(&view->page, STYLE_DIM, NULL, 0,
                       ">= leaves out work of a function that is also called from elsewhere");
    if (shown < loops->hot.count)
        page_paragraph(&view->page, STYLE_DIM, NULL, 0, "(and %zu with a smaller share)",
                       loops->hot.count - shown);
}

static void add_line_text(struct text *cell, const char *text)
{
    for (; *text; text++) {
        if (*text == '\t')
            text_bytes(cell, "    ", TAB_WIDTH - cell->length % TAB_WIDTH);
        else
            text_char(cell, *text);
    }
    while (cell->length > 0 && cell->bytes[cell->length - 1] == ' ')
        cell->length--;
}

static void add_line(struct listing_page *view, const struct listing_line *line)
{
    double share = shader_profile_share(&view->listing->profile, line->counts);
    bool never_ran = line->has_code && line->executions == 0;
    enum style style = share >= 0.05 ? STYLE_BOLD : never_ran ? STYLE_DIM : STYLE_PLAIN;
    table_cell(&view->table, style, share > 0 ? units_share(share).text : "");
    table_cell(&view->table, style, line->has_code ? count_text(view, line->executions).text : "");
    add_counts(view, style, line->counts);
    text_unsigned(&view->cell, line->number);
    end_cell(view, STYLE_DIM);
    add_line_text(&view->cell, line->text ? line->text : "");
    if (line->is_ambiguous && line->has_code)
        text_add(&view->cell, LISTING_AMBIGUOUS_MARK);
    end_cell(view, style);
}

const char *listing_text_file_title(const struct code_listing *listing,
                                    const struct listing_file *file)
{
    if (file->origin == TEXT_GENERATED)
        return listing->view == VIEW_GLSL ? "GLSL from SPIRV-Cross" : "SPIR-V";
    return file->origin == TEXT_FROM_DISK && file->path ? file->path
           : *file->name                                ? file->name
                                                        : "Source without a name";
}

static void print_file(struct listing_page *view, const struct listing_file *file)
{
    const bool *shows = view->excerpt.shows_line;
    if (!memchr(shows + file->first, true, file->end - file->first))
        return;
    text_format(&view->cell, "%s%s, %s", listing_text_file_title(view->listing, file),
                file->origin == TEXT_EMBEDDED ? " (embedded)" : "", period_name(view));
    end_heading(view);
    table_column(&view->table, ROLE_NUMBER, "share");
    table_column(&view->table, ROLE_NUMBER, "executions");
    add_count_columns(view);
    table_column(&view->table, ROLE_NUMBER, "line");
    table_column(&view->table, ROLE_TEXT, "");
    bool has_begun = false;
    for (size_t i = file->first; i < file->end; i++) {
        if (!shows[i])
            continue;
        if (has_begun && !shows[i - 1]) {
            for (size_t column = 2; column < view->table.columns.count; column++)
                table_cell(&view->table, STYLE_PLAIN, "");
            table_cell(&view->table, STYLE_DIM, "...");
            table_end_row(&view->table);
        }
        add_line(view, &view->listing->lines.items[i]);
        has_begun = true;
    }
    print_table(view);

    if (file->origin == TEXT_MISSING)
        NOTE(view, "The module does not embed this text, and no such file was found. Give its "
                   "folder with --source-dir, or use --view glsl.");
    else if (file->lacks_lines)
        NOTE(view, LISTING_LACKS_LINES);
}

static int compare_files(const void *first, const void *second)
{
    const struct listing_file *a = first, *b = second;
    uint64_t a_sum = instruction_counts_sum(a->counts), b_sum = instruction_counts_sum(b->counts);
    return a_sum != b_sum ? (a_sum < b_sum ? 1 : -1)
                          : (a->first > b->first) - (a->first < b->first);
}

static void print_files(struct listing_page *view)
{
    size_t count = view->listing->files.count;
    struct listing_file *files = count ? memory_alloc(count, sizeof(*files)) : NULL;
    if (!files) {
        view->page.failed |= count > 0;
        return;
    }
    memcpy(files, view->listing->files.items, count * sizeof(*files));
    qsort(files, count, sizeof(*files), compare_files);
    for (size_t i = 0; i < count; i++)
        print_file(view, &files[i]);
    memory_free(files);
}

bool listing_text_walk_notes(const struct code_listing *listing,
                             void (*read)(void *context, const char *note), void *context)
{
    const struct text *why_not = listing->why_not;
    struct text note = {0};
    if (why_not[VIEW_SOURCE].length > 0)
        read(context, "The module has no line information. To see its source, compile it with -g.");
    for (int i = VIEW_GLSL; i <= VIEW_SPIRV; i++) {
        if (why_not[i].length == 0)
            continue;
        text_format(&note, "There is no %s: %.*s.", i == VIEW_GLSL ? "GLSL" : "disassembly",
                    (int)why_not[i].length, why_not[i].bytes);
        read(context, text_string(&note));
        note.length = 0;
    }
    if (listing->view != VIEW_BEST && instruction_counts_sum(listing->unplaced) > 0) {
        text_format(&note, "%s of the instructions belong to no line; --view spirv shows them.",
                    units_share(shader_profile_share(&listing->profile, listing->unplaced)).text);
        read(context, text_string(&note));
    }
    return text_finish(&note);
}

static void print_note(void *context, const char *note)
{
    NOTE((struct listing_page *)context, "%s", note);
}

static void print_notes(struct listing_page *view)
{
    fputc('\n', view->page.out);
    if (view->excerpt.line_count < view->listing->lines.count)
        page_paragraph(
            &view->page, STYLE_PLAIN, NULL, 0,
            "Showing %zu of %zu lines, with %s of the instructions; --all shows the rest.",
            view->excerpt.line_count, view->listing->lines.count,
            units_share(view->excerpt.share).text);
    page_paragraph(
        &view->page, STYLE_DIM, NULL, 0,
        "These are SPIR-V's instructions, before the driver's optimiser, and not cycles.");
    for (unsigned bit = 0; scope_flag_name(bit); bit++) {
        if (view->shader->flags >> bit & 1)
            NOTE(view, "%s (%s): %s.",
                 SCOPE_FLAGS_REASONS >> bit & 1 ? "The counts are incomplete" : "On this shader",
                 scope_flag_name(bit), scope_flag_explanation(bit));
    }
    view->page.failed |= !listing_text_walk_notes(view->listing, print_note, view);
}

bool listing_write_text(FILE *out, const struct code_listing *listing,
                        const struct shader_table *table, struct excerpt_options options)
{
    struct listing_page view = {.page = page_open(out),
                                .listing = listing,
                                .shader = listing->profile.shader,
                                .shaders = table};
    bool is_chosen = excerpt_choose(&view.excerpt, listing, options);
    if (is_chosen) {
        print_head(&view);
        print_loops(&view);
        print_files(&view);
        print_notes(&view);
    }
    memory_free(view.excerpt.shows_line);
    return text_finish(&view.cell) && is_chosen && !view.page.failed;
}
