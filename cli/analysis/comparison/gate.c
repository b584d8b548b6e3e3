#include "cli/analysis/comparison/gate.h"

#include <errno.h>
#include <inttypes.h>

#include "cli/analysis/comparison/frame_cuts.h"
#include "cli/analysis/comparison/gate_data.h"
#include "cli/analysis/comparison/noise.h"
#include "cli/analysis/summary/sentence.h"
#include "common/counters/shipped.h"
#include "common/util/hash_index.h"

/* Growth of exactly the limit must pass despite floating-point rounding. */
#define LIMIT_ROUNDING 1e-12

/* The state of a gate's check of one part of the runs. */
struct check {
    const struct gate *gate;
    struct gate_evidence evidence;
    struct hash_index exact_matches; /* the nodes that the pattern matches, by parent and name */
    uint32_t doubtful_node;          /* a path that may be above the limit, or SUMMARY_NONE */
    struct change doubtful_change;
    bool matched;                       /* the gate applies to some path of the new run */
    bool has_values;                    /* and one of those could be judged */
    bool has_rare_times, has_few_times; /* too few frames: of rare work, and of regular work */
};

const char *gate_result_name(enum gate_result result)
{
    static const char *const names[] = {"passed", "failed", "undecided"};
    return names[result];
}

static bool matches(const struct gate *gate, const struct comparison *comparison, uint32_t node)
{
    bool found = false;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct summary_path *path = comparison_path(comparison, node, side);
        found |= path && summary_path_matches(comparison->runs[side], path, gate->pattern);
    }
    return found;
}

static const char *name_of(const struct comparison *comparison, uint32_t node)
{
    return comparison->nodes.items[node].items[comparison_side(comparison, node)]->name;
}

/* In exact paths, a label that runs more often gains siblings: `shadow#2` beside `shadow`. */
static bool repeats_a_match(const struct check *check, uint32_t node)
{
    const struct comparison *comparison = check->evidence.comparison;
    const struct comparison_node *nodes = comparison->nodes.items;
    const char *name = name_of(comparison, node), *mark = strrchr(name, '#');
    if (!mark || nodes[node].presence != PRESENCE_APPEARED ||
        comparison_path(comparison, node, SIDE_NEW)->kind != SCOPE_LABEL)
        return false;
    /* Several of them have been joined into `shadow##`. */
    size_t length = (size_t)(mark - name) - (mark > name && mark[-1] == '#');
    uint32_t hash = (uint32_t)hash_bytes(name, length, nodes[node].parent), probe = 0, other;
    while ((other = hash_index_next(&check->exact_matches, hash, &probe)) != HASH_INDEX_NONE) {
        const char *first = name_of(comparison, other);
        if (nodes[other].parent == nodes[node].parent && strncmp(first, name, length) == 0 &&
            first[length] == '\0')
            return true;
    }
    return false;
}

static bool list_exact_matches(struct check *check)
{
    const struct comparison *comparison = check->evidence.comparison;
    if (!check->gate->pattern || !comparison->rules.by_likeness ||
        comparison->runs[SIDE_NEW]->names != NAMES_EXACT)
        return true;
    for (uint32_t i = 1; i < comparison->nodes.count; i++) {
        const char *name = name_of(comparison, i);
        uint64_t hash = hash_bytes(name, strlen(name), comparison->nodes.items[i].parent);
        if (matches(check->gate, comparison, i) &&
            !hash_index_add(&check->exact_matches, (uint32_t)hash, i))
            return false;
    }
    return true;
}

static bool is_target(const struct check *check, uint32_t node)
{
    const struct gate *gate = check->gate;
    const struct comparison *comparison = check->evidence.comparison;
    if (gate_applies_to_frame(gate, check->evidence.counter->counter))
        return node == SUMMARY_ROOT;
    if (gate->pattern)
        return matches(gate, comparison, node) || repeats_a_match(check, node);
    return comparison_path(comparison, node, comparison_side(comparison, node))->kind ==
           SCOPE_RENDER_PASS;
}

static bool exceeds_limit(const struct gate *gate, double growth, double base)
{
    double allowed = gate->relative ? gate->limit * (isnan(base) ? 0 : fabs(base)) : gate->limit;
    return growth > allowed + LIMIT_ROUNDING * fmax(allowed, fabs(base));
}

static bool grew_more(const struct change *change, const struct change *other)
{
    return change->growth != other->growth ? change->growth > other->growth
                                           : change->values[SIDE_NEW] > other->values[SIDE_NEW];
}

static void check_change(struct check *check, uint32_t node, const struct change *change)
{
    struct gate_evidence *evidence = &check->evidence;
    double base = change->values[SIDE_BASE];
    bool fails = exceeds_limit(check->gate, change->growth - change->doubt_below, base);
    if (!fails && check->doubtful_node == SUMMARY_NONE &&
        exceeds_limit(check->gate, change->growth + change->doubt_above, base)) {
        check->doubtful_node = node;
        check->doubtful_change = *change;
    }
    /* Report the path that grew most, but prefer any failing path to one that passes. */
    bool is_worst = evidence->compared == 0 || (fails && evidence->failed == 0) ||
                    (fails == (evidence->failed > 0) && grew_more(change, &evidence->change));
    evidence->compared++;
    evidence->failed += fails;
    if (is_worst) {
        evidence->node = node;
        evidence->change = *change;
    }
}

/* Then a start-up is too short to have every value. */
static bool has_sampled_frames(const struct comparison *comparison)
{
    bool found = false;
    for (int side = 0; side < SIDE_COUNT; side++)
        found |= comparison->runs[side]->draw_share < 1 || comparison->runs[side]->pass_count > 1;
    return found;
}

static bool check_node(struct check *check, uint32_t node, const struct change *change,
                       struct text *reason)
{
    const struct summary_path *new_path =
        comparison_path(check->evidence.comparison, node, SIDE_NEW);
    check->matched |= new_path != NULL;
    const struct comparison *comparison = check->evidence.comparison;
    if (!gate_has_data(check->gate, &check->evidence, node, change->verdict == VERDICT_ABSENT,
                       reason)) {
        if (check->evidence.part != PART_STARTUP || !has_sampled_frames(comparison))
            return false;
        reason->length = 0;
        return true;
    }
    bool is_rare_time = check->evidence.counter->is_noisy && !comparison->rules.per_run &&
                        change->statistic != STATISTIC_MAX && new_path &&
                        new_path->stats.frames < NOISE_FRAMES_MIN;
    if (change->verdict == VERDICT_TOO_FEW_FRAMES || is_rare_time) {
        /* One-off work has too few frames however long the run is, so it is skipped. */
        check->has_rare_times = true;
        check->has_few_times |= new_path && stats_rate(&new_path->stats) > 0.5;
    } else if (change->verdict != VERDICT_UNDEFINED) {
        check->has_values |= new_path && !isnan(change->values[SIDE_NEW]);
        check_change(check, node, change);
    }
    return true;
}

/* Returns false with the reason if data is missing. */
static bool check_part(struct check *check, const struct gate *gate,
                       const struct compared_runs *runs, enum run_part part, struct text *reason)
{
    const struct comparison *comparison = &runs->parts[part];
    *check = (struct check){.gate = gate,
                            .evidence = {.part = part,
                                         .comparison = comparison,
                                         .counter = gate_find_counter(gate, comparison, reason)},
                            .doubtful_node = SUMMARY_NONE};
    if (!check->evidence.counter)
        return false;
    struct change *changes = changes_compute(comparison, check->evidence.counter);
    bool has_data = changes && list_exact_matches(check);
    if (!has_data)
        reason->error = ENOMEM;
    for (uint32_t node = 0; has_data && node < comparison->nodes.count; node++)
        has_data = !is_target(check, node) || check_node(check, node, &changes[node], reason);
    memory_free(changes);
    hash_index_finish(&check->exact_matches);
    return has_data;
}

static void describe_change(const struct gate_evidence *evidence, uint32_t node,
                            const struct change *change, struct text *text)
{
    const struct comparison *comparison = evidence->comparison;
    enum counter_unit unit = evidence->counter->counter->definition.unit;
    const char *mark = change->is_estimate ? "~" : "";
    struct number_text new_value = units_value(change->values[SIDE_NEW], unit);
    text_add(text, evidence->part == PART_STARTUP ? "in the start-up, " : "");
    if (change->statistic == STATISTIC_MAX)
        text_add(text, "the most in any frame");
    else
        comparison_append_name(text, comparison, node);
    if (comparison->nodes.items[node].presence == PRESENCE_APPEARED &&
        !comparison->nodes.items[node].has_moves)
        text_format(text, " appeared with %s%s", mark, new_value.text);
    else if (change->verdict == VERDICT_SAME)
        text_format(text, " stayed at %s%s", mark, new_value.text);
    else
        text_format(text, " went from %s%s to %s%s (%s)", mark,
                    units_value(change->values[SIDE_BASE], unit).text, mark, new_value.text,
                    change_percent(change).text);
}

static void describe_evidence(const struct gate_evidence *evidence, struct text *text)
{
    const struct change *change = &evidence->change;
    describe_change(evidence, evidence->node, change, text);
    if (change->verdict == VERDICT_NOISE)
        text_format(text, ", but %s within the noise of %s",
                    fabs(change_difference(change)) > change->noise * change->values[SIDE_BASE]
                        ? "the fastest frames stayed"
                        : "that is",
                    units_share(change->noise).text);
    else if (evidence->counter->is_noisy && evidence->failed == 0 &&
             change->verdict == VERDICT_GREW)
        text_format(text, "; after allowing for noise, the growth is %s",
                    units_value(change->growth, evidence->counter->counter->definition.unit).text);
    if (change->cause != evidence->node) {
        text_add(text, ", mostly in ");
        comparison_append_name(text, evidence->comparison, change->cause);
    }
    if (evidence->compared > 1) {
        text_format(text, "; %s of ", units_count((double)evidence->failed).text);
        sentence_add_count(text, evidence->compared, "path");
        text_add(text, " above the limit");
    }
}

static void advise_skip(const struct compared_runs *runs, struct text *reason)
{
    const struct frame_offering *offerings = runs->sources->offerings;
    text_format(reason, ". Leave out both start-ups with --skip %" PRIu64 "%s",
                frame_plan_longer_startup(offerings),
                offerings[SIDE_BASE].is_stored || offerings[SIDE_NEW].is_stored
                    ? " when you make the baseline"
                    : "");
    text_add(reason, ", or compare totals with --per run");
}

static void advise_same_frames(const struct compared_runs *runs, struct text *reason)
{
    const struct frame_offering *offerings = runs->sources->offerings;
    const struct run_shape *base = &offerings[SIDE_BASE].shape;
    const struct run_shape *new_run = &offerings[SIDE_NEW].shape;
    if (base->first_frame == new_run->first_frame && base->frames == new_run->frames) {
        advise_skip(runs, reason);
        return;
    }
    text_format(reason, ". Run the new program for the base's frames, %" PRIu64 "-%" PRIu64,
                base->first_frame, base->first_frame + base->frames - 1);
    if (new_run->frames > base->frames && !offerings[SIDE_NEW].is_stored)
        text_add(reason, ", or select those with --frames");
}

static void explain_doubt(const struct check *check, const struct compared_runs *runs,
                          struct text *reason)
{
    describe_change(&check->evidence, check->doubtful_node, &check->doubtful_change, reason);
    if (comparison_has_budget(check->evidence.comparison)) {
        text_add(reason, ", but the frames vary, and the budget sampled only some of them. Capture "
                         "both runs without a budget");
    } else if (check->evidence.counter->is_noisy) {
        text_add(reason, ", but its fastest frames did not follow. Either some frames do more "
                         "work, or the machine was busy; run it again, or gate on a count");
    } else if (check->doubtful_change.is_estimate) {
        text_add(reason, ", but that is an estimate from frames that differ. Capture both runs "
                         "without a draw_share");
    } else {
        text_add(reason, ", but the runs have different frames, and those do not repeat");
        advise_same_frames(runs, reason);
    }
}

static void explain_no_values(const struct check *check, const struct compared_runs *runs,
                              struct text *reason)
{
    const struct gate *gate = check->gate;
    if (check->has_rare_times)
        text_format(reason,
                    "a gate on %s needs at least %d frames in each run to tell a change from noise",
                    check->evidence.counter->counter->definition.group == GROUP_SHADER ? gate->name
                                                                                       : "time",
                    NOISE_FRAMES_MIN);
    else if (!check->matched && gate->pattern && check->evidence.counter->is_noisy &&
             compared_runs_have(runs, PART_STARTUP))
        text_format(reason,
                    "no path of the new run matches \"%s\" after its start-up, whose times only "
                    "--per run gates",
                    gate->pattern);
    else if (!check->matched && gate->pattern)
        text_format(reason, "no path of the new run matches \"%s\"", gate->pattern);
    else
        text_format(reason, "in the new run, %s has no value for any path that the gate applies to",
                    gate->name);
}

/* A baseline has the totals of its own frames, whatever the options select of a capture. */
static bool are_totals_cut_alike(const struct run_sources *sources)
{
    const struct frame_offering *runs = sources->offerings;
    const struct scope_options *scopes = &sources->options.scopes;
    bool alike = true;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct run_shape *shape = &runs[side].shape;
        alike &= !runs[side].is_stored ||
                 (shape->first_frame == runs[side_other(side)].shape.first_frame &&
                  (!scopes->has_frame_range ||
                   shape->first_frame + shape->frames - 1 <= scopes->last_frame));
    }
    return alike;
}

static bool have_common_frames(const struct compared_runs *runs, struct text *reason)
{
    const struct comparison *comparison = &runs->parts[PART_MAIN];
    if (comparison_commands(comparison, SIDE_BASE) > 0 &&
        comparison_commands(comparison, SIDE_NEW) == 0)
        text_add(reason, "the new run drew and dispatched nothing; check that the program ran");
    else if (runs->sources->plan.is_too_short)
        text_add(reason, "one run ends before the other's start-up does; run both for longer, or "
                         "compare totals with --per run");
    else if (comparison->rules.per_run && !are_totals_cut_alike(runs->sources))
        text_add(reason, "the baseline has the totals of other frames; make it with the same "
                         "--skip and --frames");
    return reason->length == 0 && frame_cuts_agree(runs, reason);
}

/*
 * A gate has failed in the start-up. Returns whether that may be only because the start-ups differ
 * in length, as loading screens do.
 */
static bool may_be_loading_time(const struct check *check, const struct compared_runs *runs)
{
    const struct frame_offering *offerings = runs->sources->offerings;
    double base_frames = (double)offerings[SIDE_BASE].shape.startup_frames;
    double new_frames = (double)offerings[SIDE_NEW].shape.startup_frames;
    if (!offerings[SIDE_BASE].knows_shape || !offerings[SIDE_NEW].knows_shape || base_frames == 0)
        return new_frames < base_frames;
    /* A further frame of loading does at most what the base's whole start-up did. */
    const double *values = check->evidence.change.values;
    double most = values[SIDE_BASE] * (1 + new_frames - base_frames);
    return new_frames < base_frames ||
           (most > values[SIDE_BASE] && !exceeds_limit(check->gate, values[SIDE_NEW] - most, most));
}

/* Times are too few in a start-up to be judged. */
static bool check_startup(struct check *check, const struct check *steady,
                          const struct compared_runs *runs, struct text *reason)
{
    if (steady->evidence.counter->is_noisy || steady->evidence.failed > 0)
        return true;
    if (runs->sources->plan.lacks_startup) {
        text_add(reason, "the baselines have start-ups of different lengths");
        advise_skip(runs, reason);
        return false;
    }
    if (!compared_runs_have(runs, PART_STARTUP))
        return true;
    if (!check_part(check, steady->gate, runs, PART_STARTUP, reason))
        return false;
    if (check->evidence.failed == 0 || !may_be_loading_time(check, runs))
        return true;
    /* A loading screen that ends sooner puts ordinary frames where the base has light ones. */
    const struct frame_offering *offerings = runs->sources->offerings;
    bool ends_sooner =
        offerings[SIDE_NEW].shape.startup_frames < offerings[SIDE_BASE].shape.startup_frames;
    double steady_base = steady->evidence.change.values[SIDE_BASE];
    if (ends_sooner && check->evidence.node == SUMMARY_ROOT &&
        !exceeds_limit(check->gate, check->evidence.change.values[SIDE_NEW] - steady_base,
                       steady_base)) {
        check->evidence.failed = 0;
        return true;
    }
    describe_change(&check->evidence, check->evidence.node, &check->evidence.change, reason);
    text_format(reason, ", but the new run's start-up ends %s", ends_sooner ? "sooner" : "later");
    advise_skip(runs, reason);
    return false;
}

static bool check_wider(const struct gate *gate, const struct compared_runs *runs,
                        struct text *reason)
{
    struct check check;
    if (!compared_runs_have(runs, PART_WIDER))
        return true;
    if (!check_part(&check, gate, runs, PART_WIDER, reason))
        return false;
    if (check.evidence.failed == 0)
        return true;
    text_add(reason, "the frames that both runs have pass, but with the new run's other frames ");
    describe_change(&check.evidence, check.evidence.node, &check.evidence.change, reason);
    advise_same_frames(runs, reason);
    return false;
}

/* Fills the gate's evidence, or says in `reason` why it is undecided. */
static enum gate_result judge(struct gate *gate, const struct compared_runs *runs,
                              struct text *reason)
{
    struct check steady, startup = {0};
    if (!check_part(&steady, gate, runs, PART_MAIN, reason) || !have_common_frames(runs, reason) ||
        !check_startup(&startup, &steady, runs, reason))
        return GATE_UNDECIDED;
    if (steady.has_few_times || !(steady.has_values || (startup.has_values && !steady.matched))) {
        explain_no_values(&steady, runs, reason);
        return GATE_UNDECIDED;
    }
    bool is_about_startup =
        !steady.has_values || (steady.evidence.failed == 0 && startup.evidence.failed > 0);
    gate->evidence = is_about_startup ? startup.evidence : steady.evidence;
    if (gate->evidence.failed > 0)
        return GATE_FAILED;
    if (steady.doubtful_node != SUMMARY_NONE) {
        explain_doubt(&steady, runs, reason);
        return GATE_UNDECIDED;
    }
    return check_wider(gate, runs, reason) ? GATE_PASSED : GATE_UNDECIDED;
}

bool gate_judge(struct gate *gate, const struct compared_runs *runs)
{
    struct text text = {0};
    gate->result = judge(gate, runs, &text);
    if (gate->result != GATE_UNDECIDED)
        describe_evidence(&gate->evidence, &text);
    if (gate->result != GATE_UNDECIDED && comparison_has_budget(gate->evidence.comparison) &&
        gate->evidence.counter->counter->index != COUNTER_CPU_TIME_NS &&
        gate->evidence.counter->counter->index != COUNTER_COMPILE_NS)
        text_add(&text, ", in the frames that the budget sampled");
    if (gate->result == GATE_FAILED)
        gate_shaders_explain(&gate->shaders, gate->evidence.comparison, gate->evidence.node,
                             gate->evidence.counter->counter, &text);
    if (gate->result == GATE_FAILED && gate->evidence.part == PART_STARTUP)
        text_format(&text,
                    ". If the start-up varies between runs, leave it out with --skip %" PRIu64,
                    runs->sources->plan.startup);
    gate->message = memory_copy_text(text_string(&text));
    if (text_finish(&text) && gate->message)
        return true;
    command_error("out of memory");
    return false;
}
