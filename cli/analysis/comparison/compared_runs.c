#include "cli/analysis/comparison/compared_runs.h"

#include "cli/analysis/comparison/baseline_rules.h"

/* Version 1 can tell only its first frame from the others. That matters if the lengths differ. */
static struct frame_offering offering_of_baseline(const struct summary *baseline,
                                                  uint64_t other_frames)
{
    uint64_t frames = summary_frames(baseline);
    struct frame_offering offering = {
        .shape = baseline->shape, .is_stored = true, .knows_shape = baseline->has_parts};
    if (baseline->has_parts)
        offering.stored_startup = shape_stored_startup(&baseline->shape);
    else if (baseline->shape.has_start && frames > 1 && frames != other_frames &&
             baseline->draw_share >= 1 && baseline->pass_count == 1)
        offering.stored_startup = offering.shape.startup_frames = 1;
    offering.stored_steady =
        (struct frame_span){offering.shape.startup_frames,
                            baseline->has_parts ? frames : frames - offering.stored_startup};
    return offering;
}

static bool plan_frames(struct run_sources *sources, struct summary *const baselines[SIDE_COUNT])
{
    uint64_t frames[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct run_shape *shape =
            baselines[side]
                ? &baselines[side]->shape
                : summary_source_survey(sources->sources[side], &sources->options, SURVEY_WHOLE);
        if (!shape)
            return false;
        sources->offerings[side] = (struct frame_offering){.shape = *shape, .knows_shape = true};
        frames[side] = shape->frames;
    }
    for (int side = 0; side < SIDE_COUNT; side++) {
        if (baselines[side])
            sources->offerings[side] =
                offering_of_baseline(baselines[side], frames[side_other(side)]);
    }
    if (!sources->rules.per_run)
        sources->plan = frame_plan_choose(sources->offerings);
    return true;
}

bool run_sources_open(struct run_sources *sources, const struct arguments *arguments)
{
    if (strcmp(arguments->operands[0], "-") == 0 && strcmp(arguments->operands[1], "-") == 0) {
        command_error("only one of BASE and NEW can be standard input");
        return false;
    }
    struct summary *baselines[SIDE_COUNT] = {0};
    bool opened = true;
    for (int side = 0; opened && side < SIDE_COUNT; side++) {
        struct summary_source *source = summary_source_open(arguments->operands[side]);
        sources->sources[side] = source;
        opened = source && (!summary_source_is_baseline(source) ||
                            (baselines[side] = summary_source_load(source, &sources->options)));
    }
    opened = opened && baseline_rules_adopt(&sources->options, baselines, arguments) &&
             plan_frames(sources, baselines);
    summary_destroy(baselines[SIDE_BASE]);
    summary_destroy(baselines[SIDE_NEW]);
    return opened;
}

void run_sources_close(struct run_sources *sources)
{
    summary_source_close(sources->sources[SIDE_BASE]);
    summary_source_close(sources->sources[SIDE_NEW]);
    summary_options_finish(&sources->options);
}

static struct summary *load_part(struct run_sources *sources, enum path_names names,
                                 enum run_part part, enum side side)
{
    const struct frame_plan *plan = &sources->plan;
    struct frame_span span = part == PART_MAIN      ? plan->steady[side]
                             : part == PART_STARTUP ? (struct frame_span){0, plan->startup}
                                                    : plan->wider;
    struct summary_options options = sources->options;
    options.names = names;
    options.leave_out = span.first;
    options.frame_limit = span.count;
    /* A pipeline that is compiled late makes the start-up longer, which must not hide it. */
    uint64_t base_startup = sources->offerings[SIDE_BASE].shape.startup_frames;
    options.compiling_lead = span.first > base_startup ? span.first - base_startup : 0;
    options.with_ranges = true;
    options.stops_at_limit = part != PART_MAIN;
    options.with_named &= part == PART_MAIN && names == NAMES_MERGED;
    if (part == PART_STARTUP)
        options.baseline_part = BASELINE_STARTUP;
    if (sources->rules.per_run) {
        options.baseline_part = BASELINE_RUN;
        /* Version 1 does not hold the work after the last frame. */
        options.with_unended =
            sources->offerings[SIDE_BASE].knows_shape && sources->offerings[SIDE_NEW].knows_shape;
    }
    return summary_source_load(sources->sources[side], &options);
}

bool compared_runs_load(struct compared_runs *runs, struct run_sources *sources,
                        enum path_names names)
{
    const bool has_part[PART_COUNT] = {true, sources->plan.startup > 0,
                                       sources->plan.wider.count > 0};
    runs->sources = sources;
    for (int part = 0; part < PART_COUNT; part++) {
        struct comparison *comparison = &runs->parts[part];
        if (!has_part[part])
            continue;
        for (int side = 0; side < SIDE_COUNT; side++) {
            comparison->runs[side] =
                part == PART_WIDER && side == SIDE_BASE
                    ? runs->summaries[PART_MAIN][side]
                    : (runs->summaries[part][side] = load_part(sources, names, part, side));
            if (!comparison->runs[side])
                return false;
        }
        comparison->rules = sources->rules;
        if (part == PART_MAIN)
            comparison->rules.unpaired = sources->plan.unpaired;
        if (!comparison_build(comparison)) {
            command_error("out of memory");
            return false;
        }
    }
    return true;
}

void compared_runs_finish(struct compared_runs *runs)
{
    for (int part = 0; part < PART_COUNT; part++) {
        comparison_finish(&runs->parts[part]);
        summary_destroy(runs->summaries[part][SIDE_BASE]);
        summary_destroy(runs->summaries[part][SIDE_NEW]);
    }
}
