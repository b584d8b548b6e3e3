#include "cli/analysis/summary/load.h"

#include "cli/analysis/scopes/input.h"
#include "cli/analysis/shaders/collector.h"
#include "cli/analysis/summary/baseline.h"
#include "cli/analysis/summary/builder.h"
#include "cli/analysis/summary/call_totals.h"
#include "cli/analysis/summary/findings.h"
#include "cli/analysis/summary/not_measured.h"
#include "cli/analysis/summary/pace_builder.h"
#include "cli/analysis/summary/sampling_cost.h"
#include "cli/analysis/summary/shader_times.h"
#include "cli/support/text.h"
#include "common/format/spool.h"
#include "common/settings/settings.h"

/* SURVEY_START ends after this many scopes. */
#define SURVEY_START_SCOPES 250000

struct summary_source {
    const char *path;
    os_file file;
    bool is_baseline;
    struct input input; /* of a capture; its stream is NULL until it is needed */
    bool is_surveyed, has_warned;
    struct run_shape shape;
};

static const char *keep_frame_end(struct summary *summary, const struct scope_stream *stream,
                                  const struct scope_options *options)
{
    enum frame_end rule = scope_stream_frame_end(stream);
    struct text text = {0};
    text_add(&text, frame_end_names[rule]);
    if (rule == FRAME_END_LABEL)
        text_format(&text, ":%s",
                    options->overrides_frame_end ? options->frame_label
                                                 : scope_stream_info(stream)->frame_label);
    const char *kept = summary_keep(summary, text_string(&text));
    return text_finish(&text) ? kept : NULL;
}

enum frame_use {
    FRAME_UNUSED,
    FRAME_UNSAMPLED,  /* a budget left it out, so it has only its length */
    FRAME_CALLS_ONLY, /* only the statistics for each call take it */
    FRAME_USED,
};

/* Counts the frames of one pass. Start with all zeros. */
struct frame_choice {
    uint64_t skipped, unsampled, left_out, used, incomplete;
    bool has_unended;
    enum frame_use use; /* of the frame whose parts are arriving */
};

static enum frame_use choose_frame(struct frame_choice *choice,
                                   const struct summary_options *options,
                                   const struct scope_frame *frame)
{
    const struct scope_options *scopes = &options->scopes;
    if (scopes->has_frame_range &&
        (frame->number < scopes->first_frame || frame->number > scopes->last_frame))
        return FRAME_UNUSED;
    if (choice->skipped < options->skip) {
        choice->skipped++;
        return FRAME_UNUSED;
    }
    if (frame->is_unsampled) {
        choice->unsampled++;
        return FRAME_UNSAMPLED;
    }
    bool is_incomplete = frame->frame->flags & SCOPE_INCOMPLETE;
    bool has_frames = choice->left_out + choice->used > 0 || options->with_unended;
    /* If no frame ever ends, the work is shown, but it is unknown how much of a frame it is. */
    choice->incomplete += is_incomplete || (!frame->ended && !has_frames);
    /* A frame that the user asked for by its number is shown even if it is incomplete. */
    if (is_incomplete && !summary_options_one_frame(options))
        return FRAME_UNUSED;
    if (!frame->ended && has_frames && !options->with_unended) {
        choice->has_unended = true;
        return FRAME_CALLS_ONLY;
    }
    if (choice->left_out < options->leave_out) {
        choice->left_out++;
        return FRAME_CALLS_ONLY;
    }
    if (options->frame_limit > 0 && choice->used == options->frame_limit)
        return FRAME_CALLS_ONLY;
    choice->used++;
    return FRAME_USED;
}

static enum frame_use use_of(struct frame_choice *choice, const struct summary_options *options,
                             const struct scope_frame *frame)
{
    if (frame->first_part)
        choice->use = choose_frame(choice, options, frame);
    return choice->use;
}

/* Returns false when memory runs out. */
static bool survey_once(struct summary_source *source, const struct summary_options *options,
                        enum survey_extent extent)
{
    struct summary_options all_frames = {.scopes = options->scopes, .skip = options->skip};
    struct shape_survey *survey = shape_survey_create(source->input.stream);
    bool ok = survey && scope_stream_rewind_for(source->input.stream, SCOPE_PATHS_SURVEY);
    struct frame_choice choice = {0};
    uint64_t scopes = 0;
    const struct scope_frame *frame = NULL;
    while (ok && (extent == SURVEY_WHOLE || scopes < SURVEY_START_SCOPES) &&
           (frame = input_next(&source->input))) {
        enum frame_use use = use_of(&choice, &all_frames, frame);
        if (use == FRAME_USED || use == FRAME_UNSAMPLED) {
            scopes += frame->scope_count;
            ok = shape_survey_add(survey, frame);
        }
    }
    ok = ok && shape_survey_close(survey, !frame, &source->shape);
    shape_survey_destroy(survey);
    return ok;
}

const struct run_shape *summary_source_survey(struct summary_source *source,
                                              const struct summary_options *options,
                                              enum survey_extent extent)
{
    if (source->is_surveyed && (source->shape.is_whole || extent == SURVEY_START))
        return &source->shape;
    struct scope_options stream_options = summary_builder_stream_options(options);
    if (!source->input.stream) {
        os_file file = source->file;
        source->file = OS_NO_FILE;
        if (!input_open_from(&source->input, source->path, file, &stream_options))
            return NULL;
    }
    /* The shape goes by merged paths, so it must be taken again if the first pass changes them. */
    source->is_surveyed =
        survey_once(source, options, extent) &&
        (!scope_stream_learn(source->input.stream) || survey_once(source, options, extent));
    source->input.saw_frame = source->input.saw_frame_end = false;
    if (!source->is_surveyed)
        command_error("%s: out of memory", source->path);
    return source->is_surveyed ? &source->shape : NULL;
}

/* All that takes the frames of the main pass. */
struct frame_readers {
    struct summary_builder *builder;
    struct pace_builder *pace; /* NULL unless the options ask for it */
    struct shader_collector shaders;
    struct memory_periods periods;
    struct interval covered; /* the time of the frames in the statistics */
};

/* `choice` has taken the frame. Returns false when memory runs out. */
static bool read_frame(struct frame_readers *readers, struct summary *summary,
                       const struct scope_stream *stream, const struct summary_options *options,
                       const struct frame_choice *choice, const struct scope_frame *frame)
{
    struct summary_builder *builder = readers->builder;
    enum frame_use use = choice->use;
    if (!memory_periods_add(&readers->periods, frame, scope_stream_info(stream)->start_ns))
        return false;
    if (use == FRAME_CALLS_ONLY && !summary_builder_add_calls(builder, frame))
        return false;
    if (use == FRAME_USED && !summary_builder_add(builder, frame))
        return false;
    if (use == FRAME_USED &&
        (!options->shaders_after_warmup || frame->number >= summary->shape.first_warm_frame))
        shader_collector_add(&readers->shaders, frame);
    bool has_length = use == FRAME_UNSAMPLED && choice->left_out == options->leave_out;
    if (has_length && !summary_builder_add_length(builder, frame))
        return false;
    if (choice->used > 0 || has_length ||
        choice->left_out + options->compiling_lead > options->leave_out)
        summary_builder_add_compiling(builder, frame);
    bool is_left_out = use == FRAME_CALLS_ONLY && choice->used == 0 && !choice->has_unended;
    if (use != FRAME_USED && !has_length && !is_left_out)
        return true;
    if (!is_left_out && frame->ended) {
        if (readers->covered.end_ns == 0)
            readers->covered.begin_ns = frame->cpu_calls.begin_ns;
        readers->covered.end_ns = frame->cpu_calls.end_ns;
    }
    return (!readers->pace || pace_builder_add(readers->pace, frame)) &&
           (!options->on_frame ||
            options->on_frame(options->context, summary, stream, frame, is_left_out));
}

static bool read_frames(struct frame_readers *readers, struct summary *summary, struct input *input,
                        const struct summary_options *options)
{
    struct frame_choice choice = {0};
    for (const struct scope_frame *frame; (frame = input_next(input));) {
        enum frame_use use = use_of(&choice, options, frame);
        if (use == FRAME_CALLS_ONLY && options->stops_at_limit && choice.used > 0)
            break;
        if (use != FRAME_UNUSED &&
            !read_frame(readers, summary, input->stream, options, &choice, frame))
            return false;
    }
    memory_periods_close(&readers->periods, &options->scopes);
    shader_collector_close(&readers->shaders);
    summary->skipped_frames = choice.skipped;
    summary->unsampled_frames = choice.unsampled;
    summary->left_out_frames = choice.left_out;
    summary->incomplete_frames = choice.incomplete;
    summary->unended_frame = choice.has_unended;
    return summary_builder_close(readers->builder);
}

static bool finish_pace(struct frame_readers *readers, struct summary *summary,
                        const struct scope_stream *stream, const struct summary_options *options)
{
    /* The totals of a whole run also have the calls before its first frame and after its last. */
    bool is_narrowed = options->scopes.has_frame_range || options->skip > 0;
    bool is_whole_run = !is_narrowed && (options->with_calls || readers->covered.end_ns == 0);
    return pace_builder_close(readers->pace) &&
           call_totals_read(summary, stream,
                            is_whole_run ? (struct interval){0, UINT64_MAX} : readers->covered);
}

static bool finish_shaders(struct summary *summary, const struct summary_options *options)
{
    summary->shaders->left_out_frames = summary->left_out_frames;
    summary->shaders->is_per_run = shape_goes_by_run(&summary->shape);
    if (!shader_times_set(summary, &options->scopes.renames))
        return false;
    shader_table_sort(summary->shaders);
    return true;
}

static bool copy_status(struct summary *summary, const struct capture_status *status)
{
    summary->has_cost = status->has_cost;
    summary->cost = status->cost;
    /* When a capture stops, work that is in flight leaves holes among its last records. */
    bool has_lost_records = status->lost_records > 0 && status->state != CAPTURE_STOPPED;
    summary->dropped = status->dropped_work || has_lost_records ||
                       status->cost.dropped_samples > 0 ||
                       (summary->paths.items[SUMMARY_ROOT].stats.flags & SCOPE_DROPPED);
    if (status->state <= CAPTURE_CLOSED)
        return true;
    summary->damage = summary_keep(summary, status->message);
    return summary->damage != NULL;
}

static bool fill_from_capture(struct summary *summary, struct summary_source *source,
                              const struct summary_options *options, struct counter_error *error)
{
    struct scope_stream *stream = source->input.stream;
    summary->shape = source->shape;
    if (options->on_start)
        options->on_start(options->context);
    if (!scope_stream_rewind_for(stream, summary_builder_stream_options(options).paths))
        return counter_fail_memory(error);
    struct frame_readers readers = {.builder =
                                        summary_builder_create(summary, stream, options, error)};
    if (!readers.builder)
        return false;
    bool filled =
        shader_collector_init(&readers.shaders, summary->shaders, stream) &&
        (!options->with_pace || (readers.pace = pace_builder_create(summary, stream))) &&
        read_frames(&readers, summary, &source->input, options) &&
        (!options->with_pace || finish_pace(&readers, summary, stream, options)) &&
        (!options->with_memory ||
         memory_usage_read(&summary->memory, scope_stream_file(stream), &readers.periods)) &&
        finish_shaders(summary, options) && copy_status(summary, scope_stream_status(stream)) &&
        (summary->frame_end = keep_frame_end(summary, stream, &options->scopes));
    sampling_cost_close(&summary->sampling, &summary->cost, scope_stream_info(stream)->device_type);
    summary->has_calls = scope_stream_info(stream)->keeps_calls;
    summary->window_count = scope_stream_window_count(stream);
    summary->window = scope_stream_window(stream);
    memory_periods_finish(&readers.periods);
    shader_collector_finish(&readers.shaders);
    pace_builder_destroy(readers.pace);
    summary_builder_destroy(readers.builder);
    return filled || counter_fail_memory(error);
}

static struct summary *read_source(struct summary_source *source,
                                   const struct summary_options *options)
{
    struct summary *summary = summary_create(source->path);
    struct counter_error error;
    counter_fail_memory(&error);
    if (summary && source->is_baseline) {
        if (baseline_read(summary, source->file, options))
            return summary;
    } else if (summary && fill_from_capture(summary, source, options, &error)) {
        return summary;
    } else {
        command_error("%s: %s", source->path, error.message);
    }
    summary_destroy(summary);
    return NULL;
}

static struct summary *read_capture(struct summary_source *source,
                                    const struct summary_options *options)
{
    /*
     * The main pass also sees what the start of a large capture did not show, and is repeated in
     * the rare case that this changes a merged path. That does not work if it skips frames.
     */
    bool is_merged = options->names == NAMES_MERGED;
    bool needs_whole = is_merged && options->scopes.has_frame_range;
    if (!summary_source_survey(source, options, needs_whole ? SURVEY_WHOLE : SURVEY_START))
        return NULL;
    struct summary *summary = read_source(source, options);
    if (summary && is_merged && !source->shape.is_whole &&
        scope_stream_learn(source->input.stream)) {
        summary_destroy(summary);
        summary = read_source(source, options);
    }
    bool has_failed = scope_stream_status(source->input.stream)->state == CAPTURE_FAILED;
    if (summary && (!source->has_warned || has_failed) && !input_warn(&source->input)) {
        summary_destroy(summary);
        return NULL;
    }
    source->has_warned = true;
    return summary;
}

struct summary *summary_source_load(struct summary_source *source,
                                    const struct summary_options *options)
{
    struct summary *summary =
        source->is_baseline ? read_source(source, options) : read_capture(source, options);
    if (summary && !(findings_add(summary) && not_measured_add(summary))) {
        command_error("%s: out of memory", source->path);
        summary_destroy(summary);
        return NULL;
    }
    return summary;
}

static uint64_t baseline_spool_limit(const char *start, size_t size)
{
    return baseline_recognise(start, size) ? BASELINE_BYTES_MAX : 0;
}

struct summary_source *summary_source_open(const char *path)
{
    struct capture_error error;
    os_file file = spool_open(path, baseline_spool_limit, &error);
    struct summary_source *source = file == OS_NO_FILE ? NULL : memory_alloc(1, sizeof(*source));
    if (!source) {
        command_error("%s: %s", path, file == OS_NO_FILE ? error.message : "out of memory");
        os_file_close(file);
        return NULL;
    }
    /* If this read fails, so will the capture's reader, which reports the reason. */
    char start[SPOOL_START_SIZE];
    ptrdiff_t size = os_file_read_at(file, 0, start, sizeof(start));
    source->path = path;
    source->file = file;
    source->is_baseline = size > 0 && baseline_recognise(start, (size_t)size);
    return source;
}

void summary_source_close(struct summary_source *source)
{
    if (!source)
        return;
    input_close(&source->input);
    os_file_close(source->file);
    memory_free(source);
}

bool summary_source_is_baseline(const struct summary_source *source)
{
    return source->is_baseline;
}

struct summary *summary_load(const char *path, const struct summary_options *options)
{
    struct summary_source *source = summary_source_open(path);
    struct summary *summary = source ? summary_source_load(source, options) : NULL;
    summary_source_close(source);
    return summary;
}
