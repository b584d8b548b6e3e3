#include "cli/analysis/summary/shader_load.h"

static struct summary *load_summary(struct summary_source *source, struct summary_options *options,
                                    bool leaves_out_startup)
{
    const struct run_shape *shape = summary_source_survey(source, options, SURVEY_START);
    if (!shape)
        return NULL;
    options->with_unended |= shape_goes_by_run(shape);
    if (leaves_out_startup && !shape_goes_by_run(shape))
        options->leave_out = shape->warmup_frames;
    return summary_source_load(source, options);
}

static bool check_table(const struct summary *summary, const struct summary_options *options)
{
    bool chose_frames = options->scopes.has_frame_range || options->skip > 0;
    if (summary->shaders->shaders.count == 0 && summary_frames(summary) > 0)
        command_error("%s: the capture describes no shaders. Either the program ran none, or an "
                      "older vktally made it; capture it again with `vktally run`",
                      summary->source);
    else if (summary_frames(summary) == 0)
        command_error("%s: there is no complete frame%s", summary->source,
                      chose_frames ? " in the selected range" : "");
    else
        return true;
    return false;
}

struct shader_table *shader_table_load(const char *path, const struct arguments *arguments,
                                       enum shader_frames frames)
{
    struct summary_options options = {.names = NAMES_MERGED,
                                      .with_unended = frames == SHADER_FRAMES_ALL};
    struct summary_source *source =
        summary_options_read(&options, arguments) ? summary_source_open(path) : NULL;
    bool chose_frames = options.scopes.has_frame_range || arguments_has(arguments, "skip");
    struct summary *summary = NULL;
    if (source && summary_source_is_baseline(source))
        command_error("%s: this is a baseline; shaders are shown from a capture", path);
    else if (source)
        summary = load_summary(source, &options, frames == SHADER_FRAMES_STEADY && !chose_frames);

    struct shader_table *table = NULL;
    if (summary && check_table(summary, &options)) {
        table = summary->shaders;
        summary->shaders = NULL;
    }
    summary_destroy(summary);
    summary_source_close(source);
    summary_options_finish(&options);
    return table;
}

bool shader_summary_load(struct summary **other, struct summary_source *source,
                         const struct summary *summary, const struct summary_options *options,
                         bool chose_frames)
{
    *other = NULL;
    bool is_same = options->names == NAMES_MERGED && options->patterns.count == 0 &&
                   options->leave_out == summary->shape.warmup_frames &&
                   !shape_goes_by_run(&summary->shape);
    if (is_same || summary->from_baseline || summary->shaders->shaders.count == 0)
        return true;
    struct summary_options plain = {
        .scopes = options->scopes, .skip = options->skip, .names = NAMES_MERGED};
    *other = load_summary(source, &plain, !chose_frames);
    return *other != NULL;
}
