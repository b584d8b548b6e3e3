#include "cli/analysis/comparison/change.h"

#include "cli/analysis/comparison/noise.h"
#include "common/counters/shipped.h"

/* Means of equal counts over different numbers of frames may differ in their last bits. */
#define ROUNDING_TOLERANCE 1e-13
/* Very short scopes can vary by more than their length. The lesser of these is always noise. */
#define JITTER_SHARE_OF_FRAME 0.005
#define JITTER_NS_MAX 20000.0
/* An intermittent child has much of its parent's time, but runs in fewer of the frames. */
#define INTERMITTENT_SHARE_MIN 0.05
#define INTERMITTENT_RATE_MAX 0.9

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {"same",           "grew",      "shrank", "noise",
                                        "too_few_frames", "undefined", "absent"};
    return names[verdict];
}

const char *statistic_name(enum statistic statistic)
{
    static const char *const names[] = {"mean", "median", "p25", "max"};
    return names[statistic];
}

struct number_text change_percent(const struct change *change)
{
    if (change->verdict == VERDICT_SAME)
        return (struct number_text){"0%"};
    if (isnan(change->values[SIDE_NEW]) || change->verdict == VERDICT_ABSENT)
        return (struct number_text){"-"};
    double base = fabs(change->values[SIDE_BASE]);
    return base > 0 ? units_percent_change(100 * change_difference(change) / base)
                    : (struct number_text){"new"};
}

/*
 * Whether the counter's values add up, unlike a rate or a percentage. This goes by the unit,
 * because a baseline does not store how a hardware counter is aggregated.
 */
static bool is_total(const struct counter *counter)
{
    enum counter_unit unit = counter->definition.unit;
    return counter->index != COUNTER_DEVICE_MEMORY_BYTES &&
           (unit == UNIT_ITEMS || unit == UNIT_NANOSECONDS || unit == UNIT_CYCLES ||
            unit == UNIT_BYTES || unit == UNIT_GENERIC);
}

static const struct counter *counter_in(const struct comparison *comparison, enum side side,
                                        uint32_t column)
{
    return comparison->runs[side]->columns.items[column].counter;
}

static double measured_value(const struct comparison *comparison, uint32_t node, enum side side,
                             uint32_t column)
{
    const struct summary_path *path = comparison_path(comparison, node, side);
    if (!path)
        return 0;
    if (!is_total(counter_in(comparison, side, column)))
        return path->stats.by_column[column].mean;
    double value = work_tree_value(&comparison->trees[side], path, column);
    /* A total is the product of a mean, and so may miss its whole number by the last bit. */
    bool is_whole =
        comparison->rules.per_run && fabs(value - round(value)) <= ROUNDING_TOLERANCE * fabs(value);
    return is_whole ? round(value) : value;
}

/* A total is an estimate too if some of its frames have no value, as when counter passes rotate. */
static bool is_estimate(const struct comparison *comparison, uint32_t node, enum side side,
                        uint32_t column)
{
    const struct summary_path *path = comparison_path(comparison, node, side);
    return path &&
           (path->stats.is_estimate || (comparison->rules.per_run &&
                                        path->stats.by_column[column].frames < path->stats.frames));
}

/* The least and the most of a count in any frame. Absent if the run does not say. */
static struct value_range range_over_frames(const struct summary_path *path, uint32_t column)
{
    if (!path || !path->stats.ranges)
        return path ? (struct value_range){SUMMARY_ABSENT, SUMMARY_ABSENT}
                    : (struct value_range){0};
    struct value_range range = path->stats.ranges[column];
    return (struct value_range){stats_rate(&path->stats) < 1 ? 0 : range.min, range.max};
}

/*
 * How far the frames lie below and above their mean. A baseline of version 1 does not say, so the
 * other run's frames stand in for its own.
 */
static struct value_range spread_of(const struct comparison *comparison, uint32_t node,
                                    enum side side, const uint32_t columns[SIDE_COUNT])
{
    const struct summary_path *path = comparison_path(comparison, node, side);
    enum side known = path && !path->stats.ranges ? side_other(side) : side;
    struct value_range range =
        range_over_frames(comparison_path(comparison, node, known), columns[known]);
    double mean = measured_value(comparison, node, known, columns[known]);
    struct value_range spread = {fmax(0, mean - range.min), fmax(0, range.max - mean)};
    if (path && stats_rate(&path->stats) < 1) {
        mean = measured_value(comparison, node, side, columns[side]);
        spread.min = fmax(spread.min, mean);
        spread.max = fmax(spread.max, path->stats.by_column[columns[side]].mean - mean);
    }
    return spread;
}

/* How many of a run's frames have no counterpart, as far as that matters to a path. */
static uint64_t unpaired_frames_of(const struct comparison *comparison,
                                   const struct summary_path *path, enum side side)
{
    const struct unpaired_frames *unpaired = &comparison->rules.unpaired;
    bool repeats =
        unpaired->counts[side] > 0 && unpaired->cycle > 0 && path && path->stats.frames > 1;
    return repeats ? summary_frames(comparison->runs[side]) % unpaired->cycle
                   : unpaired->counts[side];
}

/* How much lower and higher one run's count could be if it had measured the other's frames. */
static struct value_range doubt_of(const struct comparison *comparison, uint32_t node,
                                   enum side side, const uint32_t columns[SIDE_COUNT])
{
    const struct summary_path *path = comparison_path(comparison, node, side);
    double unpaired = (double)unpaired_frames_of(comparison, path, side);
    struct value_range doubt = {0, 0};
    if (unpaired > 0) {
        /* Leaving out its lightest frames raises a mean, but never past its heaviest frame. */
        struct value_range spread = spread_of(comparison, node, side, columns);
        double ratio =
            unpaired / fmax(1, (double)summary_frames(comparison->runs[side]) - unpaired);
        doubt = comparison_has_budget(comparison)
                    ? spread
                    : (struct value_range){fmin(spread.min, ratio * spread.max),
                                           fmin(spread.max, ratio * spread.min)};
    }
    if (path && path->stats.is_estimate && comparison->rules.key == KEY_PATH) {
        /* A sample of the frames is exact only if the scope around it does the same in each. */
        const struct work_tree *tree = &comparison->trees[side];
        const struct stats *outer =
            &tree->items.items[comparison->nodes.items[node].items[side]->parent].path->stats;
        struct value_range range =
            outer->ranges ? outer->ranges[columns[side]] : (struct value_range){0};
        double width = fmax(0, range.max - range.min) * stats_rate(outer) * tree->scale;
        doubt = (struct value_range){doubt.min + width, doubt.max + width};
    }
    return doubt;
}

static void judge_count(const struct comparison *comparison, uint32_t node,
                        const uint32_t columns[SIDE_COUNT], struct change *change)
{
    struct value_range base = doubt_of(comparison, node, SIDE_BASE, columns);
    struct value_range new_run = doubt_of(comparison, node, SIDE_NEW, columns);
    change->growth = change_difference(change);
    change->doubt_below = base.max + new_run.min;
    change->doubt_above = base.min + new_run.max;
    change->is_estimate |=
        comparison_has_budget(comparison) && change->doubt_below + change->doubt_above > 0;
}

/* Only a path's GPU time and the frame time have quantiles. */
static const struct quantiles *quantiles_of(const struct comparison *comparison, uint32_t node,
                                            enum side side, uint32_t counter)
{
    return counter == COUNTER_CPU_TIME_NS ? &comparison->runs[side]->frame_time
                                          : &comparison_path(comparison, node, side)->stats.time;
}

/* The difference of time that is always noise. */
static double jitter_of(const struct comparison *comparison)
{
    const struct summary_path *frame = comparison_path(comparison, SUMMARY_ROOT, SIDE_BASE);
    double typical = comparison->rules.per_run ? summary_mean(comparison->runs[SIDE_BASE],
                                                              &frame->stats, COUNTER_GPU_TIME_NS)
                                               : frame->stats.time.median;
    return fmin(JITTER_SHARE_OF_FRAME * typical, JITTER_NS_MAX) *
           comparison->trees[SIDE_BASE].scale;
}

/* Shows quantiles of the time in place of its mean, if every frame has one value of it. */
static void show_quantiles(const struct comparison *comparison, uint32_t node, uint32_t clock,
                           bool p25, struct change *change)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        if (stats_rate(&comparison_path(comparison, node, side)->stats) < 1 ||
            comparison->nodes.items[node].items[side]->members > 1 ||
            quantiles_of(comparison, node, side, clock)->count == 0)
            return;
    }
    change->statistic = p25 ? STATISTIC_P25 : STATISTIC_MEDIAN;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct quantiles *quantiles = quantiles_of(comparison, node, side, clock);
        change->values[side] = p25 ? quantiles->p25 : quantiles->median;
    }
}

static void judge_by_quantiles(const struct comparison *comparison, uint32_t node, uint32_t clock,
                               struct change *change)
{
    const struct quantiles *base = quantiles_of(comparison, node, SIDE_BASE, clock);
    double rate_ratio = stats_rate(&comparison_path(comparison, node, SIDE_NEW)->stats) /
                        stats_rate(&comparison_path(comparison, node, SIDE_BASE)->stats);
    struct time_shift shift =
        noise_find_shift(base, quantiles_of(comparison, node, SIDE_NEW, clock), rate_ratio,
                         fmax(comparison->rules.noise, jitter_of(comparison) / base->median));
    show_quantiles(comparison, node, clock, shift.is_in_p25, change);
    change->noise = shift.noise;
    change->growth = shift.shift * change->values[SIDE_BASE];
    change->doubt_above = shift.doubt * change->values[SIDE_BASE];
}

static bool has_too_few_frames(const struct comparison *comparison, uint32_t node,
                               const uint32_t columns[SIDE_COUNT])
{
    bool too_few = false;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct summary_path *path = comparison_path(comparison, node, side);
        too_few |= path->stats.by_column[columns[side]].frames < NOISE_FRAMES_MIN;
    }
    return too_few;
}

static void judge_noisy(const struct comparison *comparison, uint32_t node,
                        const uint32_t columns[SIDE_COUNT], struct change *change)
{
    uint32_t counter = counter_in(comparison, SIDE_NEW, columns[SIDE_NEW])->index;
    uint32_t clock = counter == COUNTER_CPU_TIME_NS ? counter : COUNTER_GPU_TIME_NS;
    bool has_frames =
        !comparison->rules.per_run && comparison->nodes.items[node].presence == PRESENCE_BOTH;
    change->noise = comparison->rules.noise;
    if (has_frames && has_too_few_frames(comparison, node, columns)) {
        if (counter == clock)
            show_quantiles(comparison, node, clock, false, change);
        change->verdict = VERDICT_TOO_FEW_FRAMES;
        return;
    }
    if (has_frames) {
        const struct quantiles *base = quantiles_of(comparison, node, SIDE_BASE, clock);
        const struct quantiles *new_time = quantiles_of(comparison, node, SIDE_NEW, clock);
        if (counter == clock && base->p10 > 0 && new_time->count > 0) {
            judge_by_quantiles(comparison, node, clock, change);
            return;
        }
        change->noise = fmax(change->noise, noise_of_runs(base, new_time));
    }
    double difference = change_difference(change), scale = fabs(change->values[SIDE_BASE]);
    /* A wait is what is left of a frame, so it varies by as much as the whole frame does. */
    if (counter == COUNTER_WAIT_GPU_NS || counter == COUNTER_WAIT_DISPLAY_NS) {
        uint32_t length = summary_column_of(comparison->runs[SIDE_BASE], COUNTER_CPU_TIME_NS);
        if (length != SUMMARY_NONE)
            scale = fmax(scale, measured_value(comparison, node, SIDE_BASE, length));
    }
    if (fabs(difference) > change->noise * scale &&
        !(counter == clock && fabs(difference) <= jitter_of(comparison)))
        change->growth = difference;
}

/*
 * A budget may sample more of the slow frames in one run than in the other. So a time has certainly
 * grown only by what the fast frames show, and only if the work runs in every frame. It may have
 * grown by what the slow frames show.
 */
static void doubt_sampled_time(const struct comparison *comparison, uint32_t node, uint32_t counter,
                               struct change *change)
{
    struct quantiles times[SIDE_COUNT] = {{0}};
    bool is_regular = true;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct summary_path *path = comparison_path(comparison, node, side);
        is_regular &= !path || stats_rate(&path->stats) == 1;
        if (path)
            times[side] = *quantiles_of(comparison, node, side, counter);
    }
    bool is_clock = counter == COUNTER_GPU_TIME_NS || counter == COUNTER_CPU_TIME_NS;
    double fast = is_regular && is_clock ? times[SIDE_NEW].p10 - times[SIDE_BASE].p10 : 0;
    double slow = times[SIDE_NEW].p75 - times[SIDE_BASE].p75;
    change->doubt_below = fmax(change->growth - fmax(fast, 0), 0);
    if (is_clock && slow > fmax(change->noise * times[SIDE_BASE].p75, jitter_of(comparison)))
        change->doubt_above = fmax(change->doubt_above, slow - change->growth);
}

/* One frame is enough here, so there is no allowance for frames that are too few or unpaired. */
static void judge_peak(const struct comparison *comparison, uint32_t node,
                       const uint32_t columns[SIDE_COUNT], bool is_noisy, struct change *change)
{
    double peaks[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++)
        peaks[side] = range_over_frames(comparison_path(comparison, node, side), columns[side]).max;
    /* A baseline of version 1 has only means. */
    if (!isnan(peaks[SIDE_BASE] + peaks[SIDE_NEW])) {
        change->statistic = STATISTIC_MAX;
        memcpy(change->values, peaks, sizeof(peaks));
    }
    change->noise = is_noisy ? comparison->rules.noise : 0;
    if (fabs(change_difference(change)) > change->noise * change->values[SIDE_BASE])
        change->growth = change_difference(change);
}

/* Sets the verdict from the growth, unless there is one that says why nothing can be told. */
static void conclude(struct change *change)
{
    double tolerance =
        ROUNDING_TOLERANCE * fmax(fabs(change->values[SIDE_BASE]), fabs(change->values[SIDE_NEW]));
    if (change->verdict >= VERDICT_TOO_FEW_FRAMES || fabs(change->growth) <= tolerance)
        change->growth = 0;
    if (change->verdict >= VERDICT_TOO_FEW_FRAMES)
        return;
    if (change->growth != 0)
        change->verdict = change->growth > 0 ? VERDICT_GREW : VERDICT_SHRANK;
    else
        change->verdict =
            fabs(change_difference(change)) <= tolerance ? VERDICT_SAME : VERDICT_NOISE;
}

/* A formula is evaluated on means, so its inputs do not go `by_peak`. */
static struct change measured_change(const struct comparison *comparison, uint32_t node,
                                     const struct compared_counter *compared, bool by_peak)
{
    const uint32_t *columns = compared->columns;
    bool is_noisy = compared->is_noisy;
    struct change change = {0};
    for (int side = 0; side < SIDE_COUNT; side++)
        change.values[side] = measured_value(comparison, node, side, columns[side]);
    bool is_absent = isnan(change.values[SIDE_BASE] + change.values[SIDE_NEW]);
    for (int side = 0; !is_absent && side < SIDE_COUNT; side++)
        change.is_estimate |= is_estimate(comparison, node, side, columns[side]);
    const struct counter *counter = counter_in(comparison, SIDE_NEW, columns[SIDE_NEW]);
    bool is_peak =
        shipped_goes_by_peak(counter->index) && !(comparison->rules.per_run && is_total(counter));
    if (is_absent)
        change.verdict = VERDICT_ABSENT;
    else if (is_peak && by_peak)
        judge_peak(comparison, node, columns, is_noisy, &change);
    else if (is_noisy)
        judge_noisy(comparison, node, columns, &change);
    else
        judge_count(comparison, node, columns, &change);
    if (is_noisy && !is_absent && change.statistic != STATISTIC_MAX &&
        comparison_has_budget(comparison))
        doubt_sampled_time(comparison, node, counter->index, &change);
    conclude(&change);
    return change;
}

/* The change of each input, and the values that the formula is evaluated with. */
struct formula_inputs {
    struct change changes[FORMULA_INPUTS_MAX];
    double values[SIDE_COUNT][FORMULA_INPUTS_MAX];
    struct formula_facts facts[SIDE_COUNT];
};

/* The render area is weighed like a counter, so a ratio to it ignores how often a pass runs. */
static enum verdict read_inputs(const struct comparison *comparison, uint32_t node,
                                const struct formula *formula, struct formula_inputs *inputs)
{
    const struct summary *const *runs = comparison->runs;
    enum verdict worst = VERDICT_SAME;
    for (uint32_t i = 0; i < formula->input_count; i++) {
        const struct compared_counter *input = comparison_find_counter(
            comparison, summary_column_of(runs[SIDE_NEW], formula->inputs[i]));
        if (!input)
            return VERDICT_ABSENT;
        inputs->changes[i] = measured_change(comparison, node, input, false);
        if (inputs->changes[i].verdict >= VERDICT_TOO_FEW_FRAMES &&
            inputs->changes[i].verdict > worst)
            worst = inputs->changes[i].verdict;
        for (int side = 0; side < SIDE_COUNT; side++)
            inputs->values[side][i] = inputs->changes[i].values[side];
    }
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct summary_path *path = comparison_path(comparison, node, side);
        inputs->facts[side] = path ? path->facts : formula_facts_of(NULL);
        if (path)
            formula_facts_scale(&inputs->facts[side],
                                stats_rate(&path->stats) * comparison->trees[side].scale);
    }
    return worst;
}

/* Evaluates the new run's formula without the noise in its inputs, and with each one's doubt. */
static void judge_formula(const struct formula *formula, struct formula_inputs *inputs,
                          struct change *change)
{
    double *values = inputs->values[SIDE_NEW];
    for (uint32_t i = 0; i < formula->input_count; i++) {
        if (inputs->changes[i].noise > 0)
            values[i] = inputs->values[SIDE_BASE][i] + inputs->changes[i].growth;
    }
    double value = formula_evaluate(formula, values, &inputs->facts[SIDE_NEW]);
    change->growth =
        change_difference(&(struct change){.values = {change->values[SIDE_BASE], value}});
    for (uint32_t i = 0; i < formula->input_count; i++) {
        double input = values[i];
        values[i] = input - inputs->changes[i].doubt_below;
        double lower = formula_evaluate(formula, values, &inputs->facts[SIDE_NEW]) - value;
        values[i] = input + inputs->changes[i].doubt_above;
        double higher = formula_evaluate(formula, values, &inputs->facts[SIDE_NEW]) - value;
        values[i] = input;
        change->doubt_below -= fmin(0, fmin(lower, higher));
        change->doubt_above += fmax(0, fmax(lower, higher));
    }
}

static struct change derived_change(const struct comparison *comparison, uint32_t node,
                                    const struct compared_counter *counter)
{
    const struct formula *formula = counter->counter->formula;
    struct formula_inputs inputs;
    struct change change = {.verdict = read_inputs(comparison, node, formula, &inputs),
                            .values = {SUMMARY_ABSENT, SUMMARY_ABSENT}};
    if (change.verdict == VERDICT_ABSENT)
        return change;
    for (uint32_t i = 0; i < formula->input_count; i++)
        change.is_estimate |= inputs.changes[i].is_estimate;
    for (int side = 0; side < SIDE_COUNT; side++) {
        if (comparison_path(comparison, node, side))
            change.values[side] =
                formula_evaluate(formula, inputs.values[side], &inputs.facts[side]);
    }
    if (isnan(change.values[SIDE_BASE]) && isnan(change.values[SIDE_NEW]))
        change.verdict = VERDICT_UNDEFINED;
    else if (isnan(change.values[SIDE_NEW]))
        change.growth = change_difference(&change);
    else
        judge_formula(formula, &inputs, &change);
    change.noise = counter->is_noisy ? comparison->rules.noise : 0;
    if (fabs(change.growth) <= change.noise * fabs(change.values[SIDE_BASE]))
        change.growth = 0;
    conclude(&change);
    return change;
}

/* What the children of a node add up to. */
struct child_sums {
    double growth;
    double moved_in;       /* the base's value of what moved below the node, less what moved away */
    bool has_mixed_frames; /* a costly path below the node runs in only some of its frames */
};

static bool is_intermittent(const struct comparison *comparison, uint32_t node)
{
    enum side side = comparison_side(comparison, node);
    const struct stats *own = &comparison_path(comparison, node, side)->stats;
    const struct stats *parent =
        &comparison_path(comparison, comparison->nodes.items[node].parent, side)->stats;
    return own->frames >= NOISE_FRAMES_MIN &&
           own->share >= INTERMITTENT_SHARE_MIN * parent->share &&
           stats_rate(own) < INTERMITTENT_RATE_MAX * stats_rate(parent);
}

/*
 * When cheap and costly frames alternate, the low percentiles describe only the cheap ones. The sum
 * of the children's growth is used instead if it is larger, and the means are shown.
 */
static void judge_by_children(const struct comparison *comparison, uint32_t node,
                              const struct compared_counter *counter,
                              const struct child_sums *children, struct change *change)
{
    double own_growth = change->growth;
    change->statistic = STATISTIC_MEAN;
    for (int side = 0; side < SIDE_COUNT; side++)
        change->values[side] = measured_value(comparison, node, side, counter->columns[side]);
    change->noise = comparison->rules.noise;
    change->growth = fabs(children->growth) > fabs(own_growth) ? children->growth : own_growth;
    if (fabs(change->growth) <= change->noise * change->values[SIDE_BASE])
        change->growth = 0;
    if (comparison_has_budget(comparison))
        doubt_sampled_time(comparison, node, COUNTER_GPU_TIME_NS, change);
    conclude(change);
}

/* How much lower a formula would be for `outer` if its inputs had not changed in one child. */
static double formula_effect(const struct comparison *comparison, uint32_t child,
                             const struct formula *formula, const struct formula_inputs *outer)
{
    struct formula_inputs own;
    if (read_inputs(comparison, child, formula, &own) == VERDICT_ABSENT)
        return 0;
    double values[FORMULA_INPUTS_MAX];
    for (uint32_t i = 0; i < formula->input_count; i++)
        values[i] = outer->values[SIDE_NEW][i] - own.changes[i].growth;
    const struct formula_facts *facts = &outer->facts[SIDE_NEW];
    double effect = formula_evaluate(formula, outer->values[SIDE_NEW], facts) -
                    formula_evaluate(formula, values, facts);
    return isnan(effect) ? 0 : effect;
}

static uint32_t find_cause(const struct comparison *comparison, uint32_t node,
                           const struct compared_counter *counter, const struct change *changes)
{
    const struct comparison_node *nodes = comparison->nodes.items;
    const struct formula *formula = counter->counter->formula;
    double growth = changes[node].net_growth;
    struct formula_inputs inputs;
    if (growth == 0 || change_is_whole(&nodes[node]) ||
        (formula && read_inputs(comparison, node, formula, &inputs) == VERDICT_ABSENT))
        return node;
    uint32_t largest = node;
    double largest_share = 0, total_share = 0;
    for (uint32_t child = nodes[node].first_child; child != SUMMARY_NONE;
         child = nodes[child].next_sibling) {
        if (!change_counts_in_parent(comparison, child))
            continue;
        double share = (formula && !nodes[child].has_moves
                            ? formula_effect(comparison, child, formula, &inputs)
                            : changes[child].net_growth) /
                       growth;
        total_share += fmax(share, 0);
        if (share > largest_share) {
            largest = child;
            largest_share = share;
        }
    }
    /* Growth in one child may be hidden by what another lost, and yet be under half of all. */
    if (largest_share <= fmax(1, total_share) / 2)
        return node;
    /* A ratio can also grow because a child with a high one gained weight. */
    return changes[largest].net_growth / growth > 0 ? changes[largest].cause : largest;
}

/* The changes of the node's children are there, and `sums` has their sums. */
static void compute_node(const struct comparison *comparison, uint32_t index,
                         const struct compared_counter *counter, const struct child_sums *sums,
                         struct change *changes)
{
    const struct comparison_node *node = &comparison->nodes.items[index];
    struct change *change = &changes[index];
    *change = counter->counter->formula ? derived_change(comparison, index, counter)
                                        : measured_change(comparison, index, counter, true);
    /* A count may also have grown in the node itself, and in none of its children. */
    bool is_count = !counter->is_noisy && !counter->counter->formula;
    double net_growth = is_count ? change->growth - sums->moved_in : sums->growth;
    if (fabs(net_growth) <= ROUNDING_TOLERANCE * fabs(sums->moved_in))
        net_growth = 0;
    if (node->presence == PRESENCE_UNSAMPLED) {
        change->verdict = VERDICT_ABSENT;
        change->growth = 0;
    } else if (node->presence == PRESENCE_APPEARED && node->has_moves) {
        /* A new label around old work has only the growth of that work. */
        bool adds_up = !counter->counter->formula && is_total(counter->counter) &&
                       change->verdict < VERDICT_TOO_FEW_FRAMES;
        change->verdict = adds_up ? change->verdict : VERDICT_UNDEFINED;
        change->values[SIDE_BASE] = adds_up ? sums->moved_in : SUMMARY_ABSENT;
        change->growth = net_growth;
        conclude(change);
    } else if (sums->has_mixed_frames && counter->counter->index == COUNTER_GPU_TIME_NS &&
               node->presence == PRESENCE_BOTH && change->verdict < VERDICT_TOO_FEW_FRAMES) {
        judge_by_children(comparison, index, counter, sums, change);
    }
    bool is_known = change->verdict != VERDICT_ABSENT;
    change->net_growth = node->has_moves && is_known ? net_growth : change->growth;
    change->cause = find_cause(comparison, index, counter, changes);
}

static void sum_moves(const struct comparison *comparison, const struct compared_counter *counter,
                      struct child_sums *sums)
{
    for (uint32_t index = 0; !counter->counter->formula && index < comparison->nodes.count;
         index++) {
        const struct comparison_node *node = &comparison->nodes.items[index];
        if (!(node->alterations & ALTERED_PARENT))
            continue;
        double value =
            fmax(0, measured_value(comparison, index, SIDE_BASE, counter->columns[SIDE_BASE]));
        sums[node->parent].moved_in += value;
        sums[node->former_parent].moved_in -= value;
    }
}

struct change *changes_compute(const struct comparison *comparison,
                               const struct compared_counter *counter)
{
    struct change *changes = memory_alloc(comparison->nodes.count, sizeof(*changes));
    struct child_sums *sums = memory_alloc(comparison->nodes.count, sizeof(*sums));
    /* Totals are not judged by frames, and groups by name or kind lie inside each other. */
    bool can_be_mixed = !comparison->rules.per_run && comparison->rules.key <= KEY_PIPELINE;
    if (!changes || !sums) {
        memory_free(changes);
        memory_free(sums);
        return NULL;
    }
    sum_moves(comparison, counter, sums);
    for (uint32_t node = (uint32_t)comparison->nodes.count; node-- > 0;) {
        compute_node(comparison, node, counter, &sums[node], changes);
        if (node == SUMMARY_ROOT || !change_counts_in_parent(comparison, node))
            continue;
        struct child_sums *parent = &sums[comparison->nodes.items[node].parent];
        parent->growth += changes[node].net_growth;
        parent->moved_in += sums[node].moved_in;
        parent->has_mixed_frames |=
            can_be_mixed && (sums[node].has_mixed_frames || is_intermittent(comparison, node));
    }
    memory_free(sums);
    return changes;
}
