/* `vktally diff`: compares two runs, and turns the result of the gates into an exit status. */
#include <string.h>

#include "cli/render/html/diff_html.h"
#include "cli/render/json/diff_json.h"
#include "cli/render/text/diff_text.h"
#include "cli/support/output.h"
#include "common/util/log.h"
#include "common/util/scan.h"

#define NOISE_DEFAULT 0.05
#define ENTRIES_DEFAULT 12

enum diff_format {
    FORMAT_TEXT,
    FORMAT_MARKDOWN,
    FORMAT_JSON,
    FORMAT_HTML,
};

static const char *const formats[] = {"text", "markdown", "json", "html", NULL};
static bool (*const writers[])(FILE *out, const struct diff *diff) = {
    [FORMAT_TEXT] = diff_write_text,
    [FORMAT_MARKDOWN] = diff_write_markdown,
    [FORMAT_JSON] = diff_write_json,
    [FORMAT_HTML] = diff_write_html,
};

struct diff_job {
    int format, group;
    struct run_sources sources;
    struct compared_runs runs;
    struct compared_runs exact_runs; /* only if a pattern was written for exact paths */
    struct comparison groups;        /* only with --group */
    struct diff diff;
};

static bool read_noise(const struct arguments *arguments, double *noise)
{
    const char *text = arguments_value(arguments, "noise");
    const char *rest = text;
    double percent = 100 * NOISE_DEFAULT;
    if (text && !(scan_decimal(&rest, &percent) && strcmp(rest, "%") == 0)) {
        command_error("--noise is \"%s\"; allowed: a percentage such as 2%%", text);
        return false;
    }
    *noise = percent / 100;
    return true;
}

static bool read_rules(struct diff_job *job, const struct arguments *arguments)
{
    static const char *const pers[] = {"frame", "run", NULL};
    struct summary_options *options = &job->sources.options;
    struct comparison_rules *rules = &job->sources.rules;
    int per_run = false;
    options->names = NAMES_MERGED;
    if (!arguments_choice(arguments, "per", pers, &per_run) ||
        !arguments_choice(arguments, "group", summary_key_names, &job->group) ||
        !read_noise(arguments, &rules->noise) || !summary_options_read(options, arguments))
        return false;
    rules->per_run = per_run;
    rules->by_likeness = options->names == NAMES_MERGED;
    options->with_kinds = job->group == KEY_KIND;
    options->with_named = job->group == KEY_NAME;
    return true;
}

static bool read_options(struct diff_job *job, const struct arguments *arguments)
{
    struct diff *diff = &job->diff;
    if (!arguments_choice(arguments, "format", formats, &job->format) ||
        !read_rules(job, arguments))
        return false;
    uint64_t max_entries = job->format == FORMAT_JSON ? UINT32_MAX : ENTRIES_DEFAULT;
    if (!arguments_count(arguments, "top", 1, UINT32_MAX, &max_entries))
        return false;
    diff->max_entries = arguments_has(arguments, "all") ? SIZE_MAX : max_entries;
    diff->hides_minor = job->format != FORMAT_JSON && !arguments_has(arguments, "all") &&
                        !arguments_has(arguments, "top") && !arguments_has(arguments, "path");
    /* A row shows its gated counter. JSON has all counters, in an order that scripts rely on. */
    diff->ranks_by_gates = job->format != FORMAT_JSON;
    size_t position = 0;
    for (const char *text; (text = arguments_next(arguments, "fail-above", &position));) {
        if (!array_push(&diff->gates, (struct gate){0})) {
            command_error("out of memory");
            return false;
        }
        struct gate *gate = &diff->gates.items[diff->gates.count - 1];
        if (!gate_parse(gate, text))
            return false;
        if (gate->pattern && !array_push(&job->sources.options.gate_patterns, gate->pattern)) {
            command_error("out of memory");
            return false;
        }
    }
    return true;
}

/* Whether a pattern selects work only by its exact path, such as `commands#2` or `vkCmdDraw#3`. */
static bool is_for_exact_paths(const struct diff_job *job, const char *pattern)
{
    bool matches_exact = false;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct summary *run = job->runs.parts[PART_MAIN].runs[side];
        for (size_t i = 0; i < run->patterns.count; i++) {
            const struct summary_pattern *own = &run->patterns.items[i];
            if (strcmp(own->text, pattern) != 0)
                continue;
            if (own->matches_shown_path || run->from_baseline)
                return false;
            matches_exact |= own->matches_exact_path;
        }
    }
    return matches_exact;
}

/* Returns the runs in which a pattern selects what it was written for, or NULL after an error. */
static const struct compared_runs *runs_for_pattern(struct diff_job *job, const char *pattern)
{
    if (!pattern || !is_for_exact_paths(job, pattern))
        return &job->runs;
    bool is_loaded = compared_runs_have(&job->exact_runs, PART_MAIN) ||
                     compared_runs_load(&job->exact_runs, &job->sources, NAMES_EXACT);
    return is_loaded ? &job->exact_runs : NULL;
}

static bool selects_any(const struct summary *run)
{
    for (size_t i = 0; i < run->paths.count; i++) {
        if (run->paths.items[i].selected)
            return true;
    }
    return false;
}

static bool check_selection(const struct compared_runs *runs, const struct arguments *arguments)
{
    for (int part = 0; part < PART_COUNT; part++) {
        const struct summary *const *pair = runs->parts[part].runs;
        if (compared_runs_have(runs, part) &&
            (selects_any(pair[SIDE_BASE]) || selects_any(pair[SIDE_NEW])))
            return true;
    }
    command_error("no path of either run matches \"%s\"", arguments_value(arguments, "path"));
    return false;
}

static bool compare_groups(struct diff_job *job)
{
    const struct comparison *paths = job->diff.shown;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct summary *run = job->groups.runs[side] = paths->runs[side];
        bool lacks_groups = run->from_baseline && !run->has_parts && job->group != KEY_PIPELINE &&
                            summary_groups_by(run, job->group)->list.count == 0;
        if (lacks_groups || (job->group == KEY_NAME && run->names == NAMES_EXACT)) {
            command_error(
                "%s: --group %s needs merged paths, from a capture or from `vktally baseline`",
                run->source, summary_key_names[job->group]);
            return false;
        }
    }
    job->groups.rules = paths->rules;
    job->groups.rules.key = job->group;
    job->diff.shown = &job->groups;
    if (comparison_build(&job->groups))
        return true;
    command_error("out of memory");
    return false;
}

static bool compare(struct diff_job *job, const struct arguments *arguments)
{
    struct diff *diff = &job->diff;
    const struct summary_options *options = &job->sources.options;
    diff->runs = &job->runs;
    for (size_t i = 0; job->group == KEY_PATH && i < options->patterns.count; i++) {
        const struct compared_runs *runs = runs_for_pattern(job, options->patterns.items[i]);
        if (!runs)
            return false;
        diff->runs = runs == &job->runs ? diff->runs : runs;
    }
    diff->shown = &diff->runs->parts[PART_MAIN];
    if (!check_selection(diff->runs, arguments) ||
        !column_choice_read(&diff->counters, diff->shown->runs[SIDE_NEW], arguments) ||
        (job->group != KEY_PATH && !compare_groups(job)))
        return false;
    for (size_t i = 0; i < diff->gates.count; i++) {
        const struct compared_runs *runs = runs_for_pattern(job, diff->gates.items[i].pattern);
        if (!runs || !gate_judge(&diff->gates.items[i], runs))
            return false;
    }
    if (diff_list_changes(diff))
        return true;
    command_error("out of memory");
    return false;
}

/*
 * Repeats warnings and failed gates on standard error when the result went to a file or is not
 * plain text, so that a CI log still says why the job failed. An undecided gate is always an error.
 */
static void log_problems(const struct diff *diff, bool already_printed)
{
    for (size_t i = 0; !already_printed && i < diff->warnings.list.count; i++)
        log_warn("%s", diff->warnings.list.items[i]);
    for (size_t i = 0; i < diff->gates.count; i++) {
        const struct gate *gate = &diff->gates.items[i];
        if (gate->result == GATE_UNDECIDED || (gate->result == GATE_FAILED && !already_printed))
            command_error("the gate %s %s: %s", gate->text,
                          gate->result == GATE_FAILED ? "failed" : "cannot be decided",
                          gate->message);
    }
}

static int write_diff(const struct diff *diff, const struct arguments *arguments, int format)
{
    static const int statuses[] = {[GATE_PASSED] = STATUS_DONE,
                                   [GATE_FAILED] = STATUS_GATE_FAILED,
                                   [GATE_UNDECIDED] = STATUS_ERROR};
    FILE *out = output_open(arguments);
    if (!out)
        return STATUS_ERROR;
    bool already_printed = out == stdout && format == FORMAT_TEXT;
    bool written = writers[format](out, diff);
    int status =
        written || ferror(out) ? statuses[diff_result(diff)] : command_error("out of memory");
    status = output_close(out, arguments, status);
    log_problems(diff, already_printed);
    return status;
}

static int run_diff(const struct arguments *arguments)
{
    struct diff_job job = {0};
    int status = STATUS_ERROR;
    if (read_options(&job, arguments) && run_sources_open(&job.sources, arguments) &&
        compared_runs_load(&job.runs, &job.sources, job.sources.options.names) &&
        compare(&job, arguments))
        status = write_diff(&job.diff, arguments, job.format);
    comparison_finish(&job.groups);
    compared_runs_finish(&job.exact_runs);
    compared_runs_finish(&job.runs);
    run_sources_close(&job.sources);
    diff_finish(&job.diff);
    return status;
}

static const struct command_option options[] = {
    {"fail-above", 0, "GATE",
     "Exit with status 1 if a counter grew by more than LIMIT per frame. COUNTER=LIMIT checks the "
     "frame's total, and COUNTER=LIMIT@PATTERN checks each matching path. Repeatable"},
    {"noise", 0, "PERCENT",
     "Always treat a change in time of up to this much as noise (default 5%)"},
    {"per", 0, "UNIT", "Compare and gate per frame (the default), or the totals of each run"},
    {"group", 0, "BY", "List the changes by path (the default), pipeline, name or kind of scope"},
    {"format", 'f', "FORMAT", "text (the default), markdown or html for a pull request, or json"},
    OUTPUT_COMMAND_OPTION,
    SUMMARY_COMMAND_OPTIONS,
    {"counters", 0, "LIST", "Show these counters or groups (comma-separated), or all"},
    {"top", 0, "N", "Show at most N changed paths (default 12, or all for json)"},
    {"all", 0, NULL, "Show every changed path"},
    {0},
};

const struct command diff_command = {
    .name = "diff",
    .summary = "Compare two captures or baselines, and gate CI on the result",
    .operands = "BASE NEW",
    .description =
        "BASE and NEW are captures or baselines; - is standard input. Work is matched by its "
        "merged path, and else by likeness. The steady frames and the start-up are compared apart, "
        "per "
        "frame, so the runs may differ in length. Any difference in a count is a change; a "
        "difference in time must exceed the noise.\n\n"
        "Each --fail-above is a gate. The exit status is 0 if all gates pass, 1 if one fails, and "
        "2 if one cannot be decided, because data is missing or the frames are not comparable.\n\n"
        "  vktally diff baseline.json new.tally --fail-above fs_invocations=5%\n"
        "  vktally diff old.tally new.tally --fail-above 'draws=0@shadow*'\n"
        "  vktally diff old.tally new.tally --per run --group pipeline",
    .min_operands = 2,
    .max_operands = 2,
    .options = options,
    .run = run_diff,
};
