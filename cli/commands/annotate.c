/* `vktally annotate`: a shader's lines with what each executed, or the coverage of shaders. */
#include <inttypes.h>

#include "cli/analysis/shaders/wording.h"
#include "cli/analysis/summary/shader_load.h"
#include "cli/render/annotate/lcov.h"
#include "cli/render/annotate/listing_text.h"
#include "cli/support/output.h"
#include "common/util/log.h"
#include "common/util/scan.h"

#define CANDIDATES_NAMED 10

enum {
    FORMAT_TEXT,
    FORMAT_LCOV,
};

static const char *const formats[] = {"text", "lcov", NULL};
static const char *const views[] = {"auto", "source", "glsl", "spirv", NULL};

struct annotate_request {
    const struct arguments *arguments;
    const char *path, *pattern; /* the pattern is NULL if no shader is named */
    int format, view;
    struct excerpt_options excerpt;
    struct source_folders folders;
    struct shader_table *table;
};

static bool read_options(struct annotate_request *request)
{
    static const char *const text_options[] = {"view", "all", "top", "context"};
    const struct arguments *arguments = request->arguments;
    request->excerpt = (struct excerpt_options){arguments_has(arguments, "all"), .context = 3};
    if (!arguments_choice(arguments, "format", formats, &request->format) ||
        !arguments_choice(arguments, "view", views, &request->view) ||
        !arguments_count(arguments, "top", 1, UINT32_MAX, &request->excerpt.top) ||
        !arguments_count(arguments, "context", 0, UINT32_MAX, &request->excerpt.context))
        return false;
    for (size_t i = 0; request->format == FORMAT_LCOV && i < ARRAY_LENGTH(text_options); i++) {
        if (arguments_has(arguments, text_options[i])) {
            command_error("--%s cannot be used with --format lcov", text_options[i]);
            return false;
        }
    }
    return source_folders_read(&request->folders, arguments, ".");
}

static const char *make_listing(struct code_listing *listing,
                                const struct annotate_request *request, const struct shader *shader,
                                enum listing_view view)
{
    return listing_init(listing, shader, view, request->folders);
}

static bool is_selected(const struct annotate_request *request, const struct shader *shader)
{
    return !request->pattern || shader_matches(shader, request->pattern);
}

static bool is_counted(const struct shader *shader)
{
    return shader->code && shader->span_count > 0;
}

static bool has_run(const struct shader *shader)
{
    return is_counted(shader) && shader->frames > 0;
}

static int shader_error(const struct shader *shader, const char *problem, const char *detail)
{
    return command_error("%s (%s): %s%s", shader->name, shader_stage_name(shader->stage), problem,
                         detail);
}

static int explain_no_counted_frame(const struct annotate_request *request)
{
    struct text why = {0};
    shader_table_append_why_uncounted(&why, request->table);
    int status = command_error("%s: %s", request->path, text_string(&why));
    text_finish(&why);
    return status;
}

/* Says why no selected shader has counts to show. */
static int explain_no_counts(const struct annotate_request *request)
{
    const struct shader_table *table = request->table;
    const struct shader *shader = NULL;
    bool has_spans = false;
    for (size_t i = table->shaders.count; i-- > 0;) {
        has_spans |= table->shaders.items[i].span_count > 0;
        if (is_selected(request, &table->shaders.items[i]))
            shader = &table->shaders.items[i];
    }
    if (!shader)
        return command_error("no shader matches \"%s\"; `vktally shaders %s` lists them",
                             request->pattern, request->path);
    for (size_t i = 0; shader->span_count == 0 && i < shader->uses.count; i++) {
        if (*shader->uses.items[i].pipeline->uncounted)
            return shader_error(shader,
                                "it was not counted: ", shader->uses.items[i].pipeline->uncounted);
    }
    if (table->asked_for_counts && table->counted_frames == 0)
        return explain_no_counted_frame(request);
    if (!has_spans)
        return command_error("%s: the capture has no %s; get them with " RUN_FOR_ONLY_SHADER_COUNTS,
                             request->path,
                             table->has_code ? "shader counts" : "shader code and counts");
    if (shader->span_count > 0 && !shader->code)
        return shader_error(shader, "the capture lacks its code; get it with ",
                            RUN_FOR_ONLY_SHADER_COUNTS);
    return shader_error(shader, "it was not counted in the selected frames; ",
                        "--skip 0 takes in the start-up");
}

static int annotate_shader(const struct annotate_request *request, const struct shader *shader)
{
    struct code_listing listing;
    const char *problem = make_listing(&listing, request, shader, request->view);
    FILE *out = problem ? NULL : output_open(request->arguments);
    int status = problem ? shader_error(shader, problem, "") : STATUS_ERROR;
    if (out) {
        bool written = listing_write_text(out, &listing, request->table, request->excerpt);
        status = output_close(out, request->arguments,
                              written ? STATUS_DONE : command_error("out of memory"));
    }
    listing_finish(&listing);
    return status;
}

/* Whether the pattern is the shader's own name, which may also be what another one matches. */
static bool is_own_name(const char *pattern, const struct shader *shader)
{
    size_t length = strlen(shader->name);
    return strncmp(pattern, shader->name, length) == 0 &&
           (!pattern[length] ||
            (pattern[length] == ':' &&
             scan_is_word(pattern + length + 1, shader_stage_name(shader->stage))));
}

static int write_listing(const struct annotate_request *request)
{
    struct text names = {0};
    const struct shader *costliest = NULL, *named = NULL;
    size_t count = 0, named_count = 0;
    for (size_t i = 0; i < request->table->shaders.count; i++) {
        const struct shader *shader = &request->table->shaders.items[i];
        if (!is_selected(request, shader) || !has_run(shader))
            continue;
        costliest = costliest ? costliest : shader;
        if (request->pattern && is_own_name(request->pattern, shader) && named_count++ == 0)
            named = shader;
        if (count++ < CANDIDATES_NAMED)
            text_format(&names, "%s'%s:%s'", count > 1 ? ", " : "", shader->name,
                        shader_stage_name(shader->stage));
    }
    if (count > CANDIDATES_NAMED)
        text_format(&names, " and %zu more", count - CANDIDATES_NAMED);

    int status;
    if (!costliest)
        status = explain_no_counts(request);
    else if (count > 1 && request->pattern && named_count != 1)
        status =
            command_error("\"%s\" matches %zu shaders; name one of these, which begin with the "
                          "costliest: %s",
                          request->pattern, count, text_string(&names));
    else
        status = annotate_shader(request, named ? named : costliest);
    text_finish(&names);
    return status;
}

/* Returns how many selected shaders it had to leave out for lack of lines, or -1 after an error. */
static long add_coverage(struct coverage *coverage, const struct annotate_request *request)
{
    long without_lines = 0;
    for (size_t i = 0; without_lines >= 0 && i < request->table->shaders.count; i++) {
        const struct shader *shader = &request->table->shaders.items[i];
        if (!is_selected(request, shader) || !is_counted(shader))
            continue;
        struct code_listing listing;
        const char *problem = make_listing(&listing, request, shader, VIEW_SOURCE);
        if (listing.why_not[VIEW_SOURCE].length > 0) {
            without_lines++;
        } else if (problem || !coverage_add(coverage, &listing)) {
            shader_error(shader, problem ? problem : "out of memory", "");
            without_lines = -1;
        } else if (shader->flags & SCOPE_FLAGS_REASONS) {
            log_warn("%s (%s): its counts are incomplete", shader->name,
                     shader_stage_name(shader->stage));
        }
        listing_finish(&listing);
    }
    return without_lines;
}

static void warn_of_gaps(const struct annotate_request *request, const struct coverage *coverage,
                         long without_lines)
{
    size_t uncounted = 0;
    for (size_t i = 0; i < request->table->shaders.count; i++) {
        const struct shader *shader = &request->table->shaders.items[i];
        uncounted += is_selected(request, shader) && !is_counted(shader);
    }
    if (request->table->counted_frames < request->table->frames)
        log_warn("only %" PRIu64 " of %" PRIu64
                 " frames were counted, so a line with 0 may have run in the others",
                 request->table->counted_frames, request->table->frames);
    if (uncounted > 0)
        log_warn("shaders left out because they were not counted: %zu", uncounted);
    if (without_lines > 0)
        log_warn("shaders left out because they have no line information: %ld", without_lines);
    for (size_t i = 0; i < coverage->lines.count; i++) {
        if (coverage->lines.items[i].has_other_text)
            log_warn_once(
                "%s: shaders have different texts of this name, and their lines are summed",
                coverage->lines.items[i].file);
    }
}

static int write_tracefile(const struct annotate_request *request, struct coverage *coverage,
                           long without_lines)
{
    if (without_lines > 0 && coverage->lines.count == 0)
        return command_error("%s: coverage needs line information, and no selected shader has any; "
                             "compile the shaders with -g",
                             request->path);
    if (coverage->lines.count == 0 || request->table->counted_frames == 0)
        return explain_no_counts(request);
    FILE *out = output_open(request->arguments);
    if (!out)
        return STATUS_ERROR;
    coverage_merge(coverage);
    warn_of_gaps(request, coverage, without_lines);
    bool written = coverage_write_lcov(out, coverage) || ferror(out);
    return output_close(out, request->arguments,
                        written ? STATUS_DONE : command_error("out of memory"));
}

static int write_coverage(const struct annotate_request *request)
{
    struct coverage coverage = {0};
    long without_lines = add_coverage(&coverage, request);
    int status =
        without_lines < 0 ? STATUS_ERROR : write_tracefile(request, &coverage, without_lines);
    coverage_finish(&coverage);
    return status;
}

static int run_annotate(const struct arguments *arguments)
{
    struct annotate_request request = {
        .arguments = arguments, .path = arguments->operands[0], .pattern = arguments->operands[1]};
    int status = STATUS_ERROR;
    if (read_options(&request)) {
        bool is_lcov = request.format == FORMAT_LCOV;
        request.table = shader_table_load(request.path, arguments,
                                          is_lcov ? SHADER_FRAMES_ALL : SHADER_FRAMES_STEADY);
        if (request.table)
            status = is_lcov ? write_coverage(&request) : write_listing(&request);
    }
    shader_table_destroy(request.table);
    source_folders_finish(&request.folders);
    return status;
}

static const struct command_option options[] = {
    {"format", 'f', "FORMAT", "text (default), or lcov for the coverage of all counted shaders"},
    OUTPUT_COMMAND_OPTION,
    {"source-dir", 0, "DIR",
     "Look for source files below DIR instead of the working directory. Repeatable"},
    {"view", 0, "VIEW",
     "source, glsl (decompiled) or spirv. auto (default) takes the first that the module allows"},
    {"top", 0, "N", "Show the N costliest lines"},
    {"context", 0, "N", "Show N lines around each costly line and loop (default: 3)"},
    {"all", 0, NULL, "Show every line, and every loop that repeated"},
    SHADER_COMMAND_OPTIONS,
    {0},
};

const struct command annotate_command = {
    .name = "annotate",
    .summary = "Show what each line and loop of a shader executed",
    .operands = "FILE [SHADER]",
    .description =
        "Prints the costliest shader, or the named one: its hot loops, and then its lines with "
        "their executions, instructions and share. FILE is a capture that was made with "
        "`--counters shader`; - is standard input.\n\n"
        "SHADER is a name that `vktally shaders` shows, a source file, a pipeline's name or a "
        "module's hash. It may have * and ? as wildcards, and may end in :STAGE.\n\n"
        "  vktally annotate game.tally\n"
        "  vktally annotate game.tally 'water*:fragment' --source-dir shaders --all\n"
        "  vktally annotate game.tally --format lcov -o shaders.info",
    .min_operands = 1,
    .max_operands = 2,
    .options = options,
    .run = run_annotate,
};
