/* `vktally report`: summarizes one capture or baseline as text, JSON or HTML. */
#include "cli/analysis/summary/shader_load.h"
#include "cli/render/html/html.h"
#include "cli/render/json/report_json.h"
#include "cli/render/text/report_text.h"
#include "cli/support/output.h"
#include "common/util/log.h"
#include "common/util/scan.h"

enum report_format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_HTML,
};

/* In the order of enum report_format, enum report_per and enum report_sort. */
static const char *const formats[] = {"text", "json", "html", NULL};
static const char *const pers[] = {"frame", "call", "run", NULL};
static const char *const sorts[] = {"time", "median", "p95", "name", "order", NULL};

struct report_request {
    const struct arguments *arguments;
    int format, group, per;
    bool leads_with_calls, by_grid; /* see struct report */
    uint64_t depth, rows;
    struct summary_options options;
    struct html_request html;
    struct summary *of_shaders; /* see shader_summary_load() */
    const char *exact_pattern;  /* see struct report */
};

static bool check_html(const struct report_request *request)
{
    if (request->group != KEY_PATH || request->per != REPORT_PER_FRAME ||
        arguments_has(request->arguments, "top")) {
        command_error("--group, --per and --top cannot be used with --format html, whose page has "
                      "the whole tree and the lists");
        return false;
    }
    return true;
}

static bool prepare_html(struct report_request *request)
{
    if (!source_folders_read(&request->html.source_folders, request->arguments, NULL))
        return false;
    request->html.renames = &request->options.scopes.renames;
    request->options.context = request->html.frames = html_frames_create();
    request->options.on_start = html_frames_start;
    request->options.on_frame = html_frames_add;
    if (!request->html.frames)
        command_error("out of memory");
    return request->html.frames != NULL;
}

/* Besides the keys of a summary, --group takes `grid`, which splits the totals by pipeline. */
static bool read_group(struct report_request *request)
{
    static const char *const words[] = {[KEY_PATH] = "path",
                                        [KEY_PIPELINE] = "pipeline",
                                        [KEY_NAME] = "name",
                                        [KEY_KIND] = "kind",
                                        "grid",
                                        NULL};
    if (!arguments_choice(request->arguments, "group", words, &request->group))
        return false;
    request->by_grid = request->group > KEY_KIND;
    if (request->by_grid)
        request->group = KEY_PIPELINE;
    return true;
}

static bool read_request(struct report_request *request)
{
    const struct arguments *arguments = request->arguments;
    struct scope_options *scopes = &request->options.scopes;
    uint64_t frame = 0;
    request->depth = UINT32_MAX;
    if (!arguments_choice(arguments, "format", formats, &request->format))
        return false;
    request->options.names = request->format == FORMAT_JSON ? NAMES_EXACT : NAMES_MERGED;
    if (!read_group(request) || !arguments_choice(arguments, "per", pers, &request->per) ||
        !arguments_count(arguments, "depth", 0, UINT32_MAX, &request->depth) ||
        !arguments_count(arguments, "top", 1, UINT32_MAX, &request->rows) ||
        !arguments_count(arguments, "frame", 0, UINT64_MAX, &frame) ||
        !summary_options_read(&request->options, arguments))
        return false;
    if (arguments_has(arguments, "frame")) {
        if (scopes->has_frame_range || request->options.skip > 0) {
            command_error("--frame cannot be combined with --frames or --skip");
            return false;
        }
        scopes->has_frame_range = true;
        scopes->first_frame = scopes->last_frame = frame;
    }
    if (arguments_has(arguments, "all") || (arguments_has(arguments, "frame") && !request->rows))
        request->rows = REPORT_ALL_ROWS;
    if (request->group == KEY_NAME && request->options.names == NAMES_EXACT &&
        arguments_has(arguments, "names")) {
        command_error("--group name totals merged names, so it cannot be used with --names exact");
        return false;
    }
    if (request->per != REPORT_PER_FRAME && !arguments_has(arguments, "group"))
        request->group = KEY_PIPELINE;
    request->options.with_kinds = request->group == KEY_KIND;
    request->options.with_memory = request->options.with_pace = true;
    if (request->format == FORMAT_HTML)
        return check_html(request) && prepare_html(request);
    if (arguments_has(arguments, "source-dir")) {
        command_error("--source-dir needs --format html; `vktally annotate` shows source as text");
        return false;
    }
    return true;
}

/*
 * A pattern may be written for exact paths, or for work that only the start-up does. Changes the
 * options so that such a pattern selects its work, and returns whether it did.
 */
static bool suit_patterns(struct report_request *request, const struct summary *summary)
{
    struct summary_options *options = &request->options;
    bool may_be_exact = options->names == NAMES_MERGED && request->group != KEY_NAME &&
                        !arguments_has(request->arguments, "names") &&
                        !arguments_has(request->arguments, "rename");
    for (size_t i = 0; i < options->patterns.count; i++) {
        const struct summary_pattern *pattern = &summary->patterns.items[i];
        if (pattern->matches_shown_path)
            continue;
        if (pattern->matches_exact_path && may_be_exact) {
            options->names = NAMES_EXACT;
            request->exact_pattern = options->patterns.items[i];
            return true;
        }
        if (!pattern->matches_exact_path && options->leave_out > 0) {
            options->leave_out = 0;
            options->names = request->exact_pattern ? NAMES_MERGED : options->names;
            request->exact_pattern = NULL;
            return true;
        }
    }
    return false;
}

/* Asks for the totals by name and the calls, if the report shows them. */
static void ask_for_totals(struct summary_options *options, const struct report_request *request)
{
    options->with_named = request->group == KEY_NAME;
    options->splits_by_grid = request->by_grid;
    options->with_unended = request->per != REPORT_PER_FRAME;
    options->with_calls = request->per != REPORT_PER_FRAME || request->leads_with_calls;
    options->calls_by = request->leads_with_calls ? KEY_PIPELINE : request->group;
}

/* Without --per, the report of a program that never presents goes by calls. */
static void suit_program(struct report_request *request, const struct run_shape *shape)
{
    const struct arguments *arguments = request->arguments;
    if (!shape->never_presents || arguments_has(arguments, "per") ||
        arguments_has(arguments, "frame"))
        return;
    if (!arguments_has(arguments, "group"))
        request->leads_with_calls = true;
    else if (request->group != KEY_PATH && !shape->frames_are_alike)
        request->per = REPORT_PER_CALL;
}

static bool chose_frames(const struct report_request *request)
{
    return request->options.scopes.has_frame_range || arguments_has(request->arguments, "skip");
}

static struct summary *load(struct summary_source *source, struct report_request *request)
{
    struct summary_options *options = &request->options;
    if (request->format != FORMAT_JSON && !summary_source_is_baseline(source)) {
        const struct run_shape *shape = summary_source_survey(source, options, SURVEY_START);
        if (!shape)
            return NULL;
        suit_program(request, shape);
        ask_for_totals(options, request);
        if (options->names == NAMES_MERGED && !chose_frames(request) &&
            request->per == REPORT_PER_FRAME)
            options->leave_out = shape->warmup_frames;
    }
    struct summary *summary = summary_source_load(source, options);
    while (summary && suit_patterns(request, summary)) {
        summary_destroy(summary);
        summary = summary_source_load(source, options);
    }
    return summary;
}

/*
 * The JSON keeps its exact paths and its frames whatever is added to it. The added totals therefore
 * come from a second summary, whose names are those of the text report.
 */
static bool load_json_totals(struct summary_source *source, const struct report_request *request,
                             struct summary **totals)
{
    if (request->format != FORMAT_JSON || summary_source_is_baseline(source) ||
        (request->group != KEY_NAME && !request->by_grid && request->per == REPORT_PER_FRAME))
        return true;
    struct summary_options options = request->options;
    options.with_memory = options.with_pace = false;
    ask_for_totals(&options, request);
    if (request->group != KEY_PATH && !arguments_has(request->arguments, "names"))
        options.names = NAMES_MERGED;
    *totals = summary_source_load(source, &options);
    return *totals != NULL;
}

static bool load_html_shaders(struct summary_source *source, struct report_request *request,
                              const struct summary *summary)
{
    if (request->format != FORMAT_HTML)
        return true;
    bool is_loaded = shader_summary_load(&request->of_shaders, source, summary, &request->options,
                                         chose_frames(request));
    request->html.shaders = (request->of_shaders ? request->of_shaders : summary)->shaders;
    return is_loaded;
}

static bool read_sort(struct report *report, const struct report_request *request)
{
    const char *key = arguments_value(request->arguments, "sort");
    if (!key)
        key = arguments_has(request->arguments, "frame") ? "order" : "time";
    int choice = scan_choice(key, sorts);
    report->sort = choice < 0 ? REPORT_SORT_COUNTER : (enum report_sort)choice;
    if (choice >= 0)
        return true;
    struct counter_error error;
    report->sort_column = summary_find_column(report->summary, key, &error);
    if (report->sort_column == SUMMARY_NONE)
        command_error("--sort takes time, median, p95, name, order or a counter: %s",
                      error.message);
    return report->sort_column != SUMMARY_NONE;
}

static bool choose_paths(struct report *report, const struct report_request *request)
{
    report->paths = summary_choose_paths(report->summary, request->depth);
    if (!report->paths)
        return false;
    if (!report->paths[SUMMARY_ROOT] && request->options.patterns.count > 0) {
        command_error("no path matches \"%s\"; --all lists the paths",
                      request->options.patterns.items[0]);
        return false;
    }
    for (size_t i = 0; i < request->options.patterns.count; i++) {
        const struct summary_pattern *pattern = &report->summary->patterns.items[i];
        if (!pattern->matches_shown_path && !pattern->matches_exact_path)
            log_warn("no path matches \"%s\"", pattern->text);
    }
    report->paths[SUMMARY_ROOT] = true;
    return true;
}

static bool check_frames(const struct summary *summary, const struct report_request *request)
{
    const struct summary_options *options = &request->options;
    bool selects_frames =
        options->scopes.has_frame_range || options->skip > 0 || options->scopes.overrides_frame_end;
    if (selects_frames && summary->from_baseline)
        command_error("%s: a baseline stores no single frames, so --frame, --frames, "
                      "--skip and --frame-end need a capture",
                      summary->source);
    else if (summary->from_baseline &&
             (request->per != REPORT_PER_FRAME || request->group == KEY_NAME))
        command_error("%s: --per call, --per run and --group name need a capture, not a baseline",
                      summary->source);
    else if (summary->from_baseline && request->by_grid)
        command_error("%s: --group grid needs a capture, not a baseline", summary->source);
    else if (selects_frames && summary_frames(summary) == 0 && summary->has_budget)
        command_error("%s: the budget sampled no frame in the selected range", summary->source);
    else if (selects_frames && summary_frames(summary) == 0)
        command_error("%s: there is no complete frame in the selected range", summary->source);
    else
        return true;
    return false;
}

static int write_report(const struct report *report, const struct report_request *request)
{
    if (request->format == FORMAT_JSON && summary_frames(report->summary) == 0)
        return command_error("%s: cannot make a baseline, because there is no complete frame",
                             report->summary->source);
    FILE *out = output_open(request->arguments);
    if (!out)
        return STATUS_ERROR;
    bool written = request->format == FORMAT_JSON   ? report_write_json(out, report)
                   : request->format == FORMAT_HTML ? html_write(out, &request->html)
                                                    : report_write_text(out, report);
    int status = written || ferror(out) ? STATUS_DONE : command_error("out of memory");
    return output_close(out, request->arguments, status);
}

static int run_report(const struct arguments *arguments)
{
    struct report_request request = {.arguments = arguments, .options.shaders_after_warmup = true};
    struct summary_source *source =
        read_request(&request) ? summary_source_open(arguments->operands[0]) : NULL;
    struct summary *summary = source ? load(source, &request) : NULL;
    struct summary *totals = NULL;
    bool is_loaded = summary && load_json_totals(source, &request, &totals) &&
                     load_html_shaders(source, &request, summary);
    summary_source_close(source);
    struct report report = {
        .summary = summary,
        .totals = totals ? totals : summary,
        .group = request.group,
        .by_grid = request.by_grid,
        .per = request.per,
        .leads_with_calls = is_loaded && request.leads_with_calls && summary->calls.list.count > 0,
        .rows = request.rows,
        .exact_pattern = request.exact_pattern,
    };
    request.html.report = &report;
    int status = STATUS_ERROR;
    if (is_loaded && check_frames(summary, &request) && read_sort(&report, &request) &&
        column_choice_read(&report.counters, summary, arguments) && choose_paths(&report, &request))
        status = write_report(&report, &request);
    memory_free(report.paths);
    array_finish(&report.counters.columns);
    summary_destroy(totals);
    summary_destroy(summary);
    summary_destroy(request.of_shaders);
    html_frames_destroy(request.html.frames);
    source_folders_finish(&request.html.source_folders);
    summary_options_finish(&request.options);
    return status;
}

static const struct command_option options[] = {
    {"format", 'f', "FORMAT",
     "text (the default), json (for scripts) or html (an interactive page)"},
    OUTPUT_COMMAND_OPTION,
    {"frame", 0, "N", "Show only frame N, with every scope in execution order"},
    SUMMARY_COMMAND_OPTIONS,
    {"depth", 0, "N", "Show N levels below the frame, or below the paths that --path matches"},
    {"counters", 0, "LIST", "Show these counters or groups (comma-separated), or all"},
    {"sort", 0, "KEY",
     "Sort by time (total; the default), median, p95, name, order (of first execution) or a "
     "counter"},
    {"group", 0, "BY",
     "Total by path (the default), pipeline, grid (of each pipeline's dispatches), name (of a "
     "label, wherever it stands) or kind of scope"},
    {"per", 0, "UNIT",
     "frame, or each pipeline's calls over the whole run, with counters per call or for the run"},
    {"top", 0, "N", "Show at most N rows in a table"},
    {"all", 0, NULL, "Show every row"},
    {"source-dir", 0, "DIR", "With html: include shader source files from below DIR. Repeatable"},
    {0},
};

const struct command report_command = {
    .name = "report",
    .summary = "Show where a capture's GPU time and work go",
    .operands = "FILE",
    .description =
        "Shows a tree of labels, render passes and pipelines. Each row is a path, with its median "
        "and p95 GPU time, its share of all GPU time and its mean counts per frame. The most "
        "costly pipelines follow, then the peak of memory with the largest resources, likely "
        "problems, and what was not measured. A program that never presents gets a summary of each "
        "pipeline's calls first. FILE is a capture or a baseline; - is standard input.\n\n"
        "  vktally report --group name game-4711.tally\n"
        "  vktally report --per call solver-4711.tally\n"
        "  vktally report --group grid solver-4711.tally\n"
        "  vktally report --path 'shadow*' --counters overdraw game-4711.tally\n"
        "  vktally report --format html -o game.html game-4711.tally",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .run = run_report,
};
