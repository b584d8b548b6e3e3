#include "cli/analysis/summary/findings.h"

#include "cli/analysis/summary/frame_findings.h"
#include "cli/analysis/summary/memory_findings.h"
#include "cli/analysis/summary/sampling_cost.h"
#include "cli/analysis/summary/sentence.h"
#include "cli/analysis/summary/shader_findings.h"
#include "cli/support/units.h"

/* docs/reading-the-numbers.md lists these thresholds. */
#define TIME_SHARE_MIN 0.02
#define OVERDRAW_MIN 3.0
#define TINY_FRAGMENTS_MAX 10.0
#define UNSHARED_VERTICES_MIN 2.5
#define PRIMITIVES_MIN 1000.0
/* A rule gives findings for its worst paths only, and counts the others. */
#define EXAMPLES_MAX 2
/* A finding names a child instead of its parent if the child has this share of the waste. */
#define CHILD_WASTE_SHARE 0.75

/* A check that is applied to the counters of every path. */
struct finding_rule {
    const char *topic;
    /* The number of fragments, primitives or vertices affected; 0 if the path has no problem. */
    double (*waste)(const struct summary *summary, const struct summary_path *path);
    const char *title;
    void (*explain)(struct text *text, const struct summary *summary,
                    const struct summary_path *path);
};

/* Whether the path's sums over the warm-up can be taken out of its means. */
static bool has_warmup(const struct summary *summary, const struct summary_path *path)
{
    return path->warmup_sums && summary->pass_count < 2 && !path->stats.is_estimate;
}

/* The mean over the frames after the warm-up. */
static double mean(const struct summary *summary, const struct summary_path *path, uint32_t counter)
{
    uint32_t column = summary_column_of(summary, counter);
    if (column == SUMMARY_NONE || !has_warmup(summary, path))
        return summary_mean(summary, &path->stats, counter);
    const struct column_stats *all = &path->stats.by_column[column];
    const struct column_stats *warmup = &path->warmup_sums[column];
    if (all->frames <= warmup->frames)
        return SUMMARY_ABSENT;
    return (all->mean * (double)all->frames - warmup->mean) /
           (double)(all->frames - warmup->frames);
}

/* The number of frames after the warm-up in which the path ran, sampled or not. */
static double steady_runs(const struct summary *summary, const struct summary_path *path)
{
    if (path->stats.sampled_frames <= 0)
        return 0;
    uint64_t seen = summary->from_baseline ? path->stats.frames : path->steady_frames;
    return (double)seen * (double)summary_frames(summary) / path->stats.sampled_frames;
}

static double steady_time(const struct summary *summary, uint32_t index)
{
    const struct summary_path *path = &summary->paths.items[index];
    if (path->stats.is_estimate)
        return path->stats.share * mean(summary, summary->paths.items, COUNTER_GPU_TIME_NS) *
               steady_runs(summary, summary->paths.items);
    return mean(summary, path, COUNTER_GPU_TIME_NS) * steady_runs(summary, path);
}

static double overdraw_waste(const struct summary *summary, const struct summary_path *path)
{
    double fragments = mean(summary, path, BUILTIN_FS_INVOCATIONS);
    double pixels = path->facts.values[FACT_PIXELS];
    return pixels > 0 && fragments >= OVERDRAW_MIN * pixels ? fragments : 0;
}

static void explain_overdraw(struct text *text, const struct summary *summary,
                             const struct summary_path *path)
{
    double fragments = mean(summary, path, BUILTIN_FS_INVOCATIONS);
    double pixels = path->facts.values[FACT_PIXELS];
    text_format(text, "each pixel is shaded %.1f times (%s fragments on %s pixels).",
                fragments / pixels, units_count(fragments).text, units_count(pixels).text);
}

static double tiny_triangles_waste(const struct summary *summary, const struct summary_path *path)
{
    double fragments = mean(summary, path, BUILTIN_FS_INVOCATIONS);
    double primitives = mean(summary, path, BUILTIN_CLIP_PRIMITIVES);
    /* A depth-only render pass shades no fragments at all, which is not a problem. */
    bool tiny = fragments > 0 && fragments < TINY_FRAGMENTS_MAX * primitives;
    return tiny && primitives >= PRIMITIVES_MIN ? primitives : 0;
}

static void explain_tiny_triangles(struct text *text, const struct summary *summary,
                                   const struct summary_path *path)
{
    double fragments = mean(summary, path, BUILTIN_FS_INVOCATIONS);
    double primitives = mean(summary, path, BUILTIN_CLIP_PRIMITIVES);
    text_format(text, "%s fragments for each of %s primitives.",
                units_value(fragments / primitives, UNIT_RATIO).text, units_count(primitives).text);
}

static double vertex_reuse_waste(const struct summary *summary, const struct summary_path *path)
{
    double shaded = mean(summary, path, BUILTIN_VS_INVOCATIONS);
    double primitives = mean(summary, path, BUILTIN_IA_PRIMITIVES);
    return primitives >= PRIMITIVES_MIN && shaded >= UNSHARED_VERTICES_MIN * primitives ? shaded
                                                                                        : 0;
}

static void explain_vertex_reuse(struct text *text, const struct summary *summary,
                                 const struct summary_path *path)
{
    double shaded = mean(summary, path, BUILTIN_VS_INVOCATIONS);
    double primitives = mean(summary, path, BUILTIN_IA_PRIMITIVES);
    text_format(text,
                "%.1f vertices are shaded for each of %s primitives; a well-indexed mesh needs "
                "about 1 per primitive.",
                shaded / primitives, units_count(primitives).text);
}

static const struct finding_rule rules[] = {
    {"overdraw", overdraw_waste, "High overdraw", explain_overdraw},
    {"tiny_triangles", tiny_triangles_waste, "Tiny triangles", explain_tiny_triangles},
    {"vertex_reuse", vertex_reuse_waste, "Poor vertex reuse", explain_vertex_reuse},
};

/*
 * Only leaves and scopes within one render pass are checked. A scope around several render passes
 * mixes unrelated work, so its ratios mean nothing. Nor do those of a merged path for render passes
 * of different sizes in one frame.
 */
static double waste_of(const struct summary *summary, const struct finding_rule *rule,
                       uint32_t index)
{
    const struct summary_path *path = &summary->paths.items[index];
    bool is_specific = !isnan(path->facts.values[FACT_PIXELS]) || path->first_child == SUMMARY_NONE;
    bool is_mixed = path->kind == SCOPE_RENDER_PASS && !path->is_named && path->stats.calls > 1 &&
                    isnan(path->facts.values[FACT_WIDTH] + path->facts.values[FACT_HEIGHT]);
    if (!path->selected || !is_specific || is_mixed || path->is_crossing)
        return 0;
    return rule->waste(summary, path) * steady_runs(summary, path);
}

/* Descends from `path` to the deepest path that still has most of its waste. */
static uint32_t narrow_down(const struct summary *summary, const struct finding_rule *rule,
                            uint32_t path)
{
    const struct summary_path *paths = summary->paths.items;
    double threshold = CHILD_WASTE_SHARE * waste_of(summary, rule, path);
    uint32_t child = paths[path].first_child;
    while (child != SUMMARY_NONE) {
        if (waste_of(summary, rule, child) >= threshold) {
            path = child;
            child = paths[path].first_child;
        } else {
            child = paths[child].next_sibling;
        }
    }
    return path;
}

static bool has_wasteful_ancestor(const struct summary *summary, const struct finding_rule *rule,
                                  uint32_t path)
{
    while ((path = summary->paths.items[path].parent) != SUMMARY_NONE) {
        if (waste_of(summary, rule, path) > 0)
            return true;
    }
    return false;
}

struct example {
    uint32_t path;
    double time, waste;
};

/* Where times were not measured, the waste decides. */
static bool is_worse(struct example example, struct example other)
{
    return isnan(example.time + other.time) || example.time == other.time
               ? example.waste > other.waste
               : example.time > other.time;
}

/* Fills `worst`, which starts as zeros, and returns the number of all examples. */
static uint64_t find_examples(const struct summary *summary, const struct finding_rule *rule,
                              struct example worst[EXAMPLES_MAX])
{
    double least_time = TIME_SHARE_MIN * steady_time(summary, SUMMARY_ROOT);
    uint64_t count = 0;
    for (uint32_t outer = 0; outer < summary->paths.count; outer++) {
        if (waste_of(summary, rule, outer) <= 0 || has_wasteful_ancestor(summary, rule, outer))
            continue;
        uint32_t path = narrow_down(summary, rule, outer);
        struct example example = {path, steady_time(summary, path), waste_of(summary, rule, path)};
        if (example.time < least_time)
            continue;
        count++;
        for (size_t i = 0; i < EXAMPLES_MAX; i++) {
            if (is_worse(example, worst[i])) {
                struct example displaced = worst[i];
                worst[i] = example;
                example = displaced;
            }
        }
    }
    return count;
}

static void apply_rule(struct summary *summary, const struct finding_rule *rule, struct text *text)
{
    struct example worst[EXAMPLES_MAX] = {{0}};
    uint64_t count = find_examples(summary, rule, worst);
    for (size_t i = 0; i < EXAMPLES_MAX && i < count; i++) {
        text_format(text, "%s in ", rule->title);
        sentence_add_path(text, summary, worst[i].path);
        text_add(text, ": ");
        rule->explain(text, summary, &summary->paths.items[worst[i].path]);
        double share = worst[i].time / steady_time(summary, SUMMARY_ROOT);
        if (!isnan(share))
            text_format(text, " That path takes %s of the GPU time.", units_share(share).text);
        if (i == EXAMPLES_MAX - 1 && count > EXAMPLES_MAX) {
            text_add(text, " The same applies to ");
            sentence_add_count(text, count - EXAMPLES_MAX, "smaller path");
            text_char(text, '.');
        }
        struct summary_note finding = {
            .topic = rule->topic, .path = worst[i].path, .stake = worst[i].time};
        sentence_to_finding(summary, finding, text);
    }
}

static void find_sampling_cost(struct summary *summary, struct text *text)
{
    if (summary_frames(summary) == 0 || !sampling_cost_advise(text, summary))
        return;
    double slowdown = summary->sampling.slowdown;
    double stake = summary->sampling.is_beyond_estimate
                       ? INFINITY
                       : steady_time(summary, SUMMARY_ROOT) * slowdown / (1 + slowdown);
    struct summary_note finding = {.topic = "sampling_cost", .path = SUMMARY_NONE, .stake = stake};
    sentence_to_finding(summary, finding, text);
}

/* An insertion sort, which keeps the order of equal and of unknown stakes. */
static void rank_findings(struct summary *summary)
{
    struct summary_note *findings = summary->findings.items;
    for (size_t i = 1; i < summary->findings.count; i++) {
        struct summary_note finding = findings[i];
        size_t place = i;
        for (; place > 0 && fmax(finding.stake, -1) > fmax(findings[place - 1].stake, -1); place--)
            findings[place] = findings[place - 1];
        findings[place] = finding;
    }
}

bool findings_add(struct summary *summary)
{
    struct text text = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(rules); i++)
        apply_rule(summary, &rules[i], &text);
    shader_findings_add(summary, steady_time(summary, SUMMARY_ROOT), &text);
    frame_findings_add(summary, &text);
    find_sampling_cost(summary, &text);
    memory_findings_add(summary, &text);
    rank_findings(summary);
    return text_finish(&text);
}
