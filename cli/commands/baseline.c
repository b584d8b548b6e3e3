/* `vktally baseline`: stores what `diff` needs of a capture, in a file small enough to commit. */
#include "cli/analysis/summary/load.h"
#include "cli/render/json/baseline_json.h"
#include "cli/support/output.h"

static struct summary *load_part(struct summary_source *source, struct summary_options options,
                                 enum baseline_part part, const struct run_shape *shape)
{
    const struct frame_span spans[] = {[BASELINE_MAIN] = shape_steady_frames(shape),
                                       [BASELINE_STARTUP] = {0, shape_stored_startup(shape)},
                                       [BASELINE_RUN] = {0, 0}};
    options.leave_out = spans[part].first;
    options.frame_limit = spans[part].count;
    options.stops_at_limit = part == BASELINE_STARTUP;
    options.with_named = options.with_kinds = part != BASELINE_STARTUP;
    options.with_ranges = true;
    options.with_unended = part == BASELINE_RUN;
    return summary_source_load(source, &options);
}

static bool load_parts(struct baseline *baseline, struct summary_source *source,
                       const struct summary_options *options, const char *path)
{
    if (summary_source_is_baseline(source)) {
        command_error("%s: this is a baseline already; make one from a capture", path);
        return false;
    }
    const struct run_shape *shape = summary_source_survey(source, options, SURVEY_WHOLE);
    if (shape && shape->frames == 0)
        command_error("%s: cannot make a baseline, because there is no complete frame", path);
    bool loaded = shape && shape->frames > 0;
    for (int part = 0; loaded && part < BASELINE_PART_COUNT; part++)
        loaded = (part == BASELINE_STARTUP && shape_stored_startup(shape) == 0) ||
                 (baseline->parts[part] = load_part(source, *options, part, shape));
    return loaded;
}

static bool choose_contents(struct baseline *baseline, const struct arguments *arguments,
                            uint64_t depth)
{
    for (int part = 0; part < BASELINE_PART_COUNT; part++) {
        if (!baseline->parts[part])
            continue;
        bool *paths = baseline->paths[part] = summary_choose_paths(baseline->parts[part], depth);
        if (!paths)
            return false;
        if (part == BASELINE_RUN && !paths[SUMMARY_ROOT] && arguments_has(arguments, "path")) {
            command_error("no path matches \"%s\"", arguments_value(arguments, "path"));
            return false;
        }
        paths[SUMMARY_ROOT] = true;
    }
    return column_choice_read(&baseline->counters, baseline->parts[BASELINE_MAIN], arguments);
}

static int write_baseline(const struct baseline *baseline, const struct arguments *arguments)
{
    struct summary *steady = baseline->parts[BASELINE_MAIN];
    steady->frames_option = arguments_value(arguments, "frames");
    steady->frame_end_option = arguments_value(arguments, "frame-end");
    FILE *out = output_open(arguments);
    if (!out)
        return STATUS_ERROR;
    bool written = baseline_write_json(out, baseline);
    return output_close(out, arguments,
                        written || ferror(out) ? STATUS_DONE : command_error("out of memory"));
}

static int run_baseline(const struct arguments *arguments)
{
    struct summary_options options = {.names = NAMES_MERGED};
    struct summary_source *source = NULL;
    struct baseline baseline = {0};
    uint64_t depth = UINT32_MAX;
    int status = STATUS_ERROR;
    if (arguments_count(arguments, "depth", 0, UINT32_MAX, &depth) &&
        summary_options_read(&options, arguments) &&
        (source = summary_source_open(arguments->operands[0])) &&
        load_parts(&baseline, source, &options, arguments->operands[0]) &&
        choose_contents(&baseline, arguments, depth))
        status = write_baseline(&baseline, arguments);
    for (int part = 0; part < BASELINE_PART_COUNT; part++) {
        summary_destroy(baseline.parts[part]);
        memory_free(baseline.paths[part]);
    }
    array_finish(&baseline.counters.columns);
    summary_source_close(source);
    summary_options_finish(&options);
    return status;
}

static const struct command_option options[] = {
    OUTPUT_COMMAND_OPTION,
    FRAMES_COMMAND_OPTION,
    SKIP_COMMAND_OPTION,
    FRAME_END_COMMAND_OPTION,
    RENAME_COMMAND_OPTION,
    DEFINE_COMMAND_OPTION,
    {"path", 0, "PATTERN", "Store only paths whose end matches, and their contents. Repeatable"},
    {"depth", 0, "N", "Store N levels below the frame, or below the paths that --path matches"},
    {"counters", 0, "LIST", "Store only these counters or groups (comma-separated)"},
    {0},
};

const struct command baseline_command = {
    .name = "baseline",
    .summary = "Store a capture's figures in a small file, for `vktally diff`",
    .operands = "FILE",
    .description =
        "Writes the counts and times of each merged path as JSON, for the steady frames, the "
        "start-up and the whole run. FILE is a capture; - is standard input.\n\n"
        "The baseline records --frames, --skip, --frame-end and --rename, and `vktally diff` "
        "applies them to the capture that it is compared with.\n\n"
        "  vktally baseline game.tally -o gpu-baseline.json\n"
        "  vktally baseline game.tally --rename 'chunk [0-9]+=chunk' -o gpu-baseline.json",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .run = run_baseline,
};
