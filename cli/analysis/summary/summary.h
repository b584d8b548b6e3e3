/*
 * The statistics of a run for each path: what `report` and `top` show, what a baseline stores and
 * what `diff` compares. A summary's size depends on the number of paths, which has a limit, and not
 * on the number of frames. builder.h makes one from frames, and baseline.h reads one from JSON.
 *
 * Every value is per frame, taken over the frames in which it was measured. A value that was not
 * measured is NaN, never zero. Names may hold any bytes, so code that prints one must escape it.
 *
 * A finished summary is plain data that does not change.
 */
#pragma once

#include <math.h>

#include "cli/analysis/memory/usage.h"
#include "cli/analysis/shaders/table.h"
#include "cli/analysis/summary/pace.h"
#include "cli/analysis/summary/shape.h"
#include "cli/support/text.h"
#include "common/format/info.h"
#include "common/model/events.h"
#include "common/util/arena.h"
#include "common/util/memory.h"

#define SUMMARY_ABSENT ((double)NAN)
#define SUMMARY_NONE UINT32_MAX
#define SUMMARY_ROOT 0 /* the path of the frame itself */
/* A timestamp takes a GPU about 1 us, which is too large a part of a scope shorter than this. */
#define SHORT_SCOPE_NS 5000

enum path_names {
    NAMES_EXACT,  /* positions tell siblings apart, and command buffers are levels */
    NAMES_MERGED, /* see cli/analysis/scopes/merger.h */
};

/* What a table totals by with --group. */
enum summary_key {
    KEY_PATH,
    KEY_PIPELINE,
    KEY_NAME, /* a name that the program gave, wherever it stands, with its numbers folded */
    KEY_KIND,
};

extern const char *const summary_key_names[]; /* ends with NULL */

/* The distribution of a time over frames, in nanoseconds. All are absent when `count` is 0. */
struct quantiles {
    uint64_t count;
    double min, p10, p25, median, p75, p95, max;
    double p99, mean; /* a baseline does not store these */
    double drift;     /* how much p10 differs between quarters of the run, as a fraction of it */
    bool estimated;   /* computed from a uniform sample of the frames, and not from all of them */
    bool is_divided;  /* per call: some calls were timed together, and got equal parts of that */
};

/* The statistics of one counter. */
struct column_stats {
    double mean;     /* over the frames that have a value */
    double first;    /* the value in the first frame, where programs do their one-off work */
    uint64_t frames; /* the number of frames that have a value */
};

/* The least and the greatest value of a counter in the frames that have one. */
struct value_range {
    double min, max;
};

/* The statistics of a path, a pipeline or a kind of scope. */
struct stats {
    uint64_t frames;       /* the frames in which it was seen */
    double sampled_frames; /* the frames in which it would have been seen if it had run */
    double calls;          /* how often it begins in a frame in which it runs, on average */
    bool in_first_frame;
    bool is_estimate; /* some of its runs were not sampled, and are taken to be like the others */
    uint32_t flags;   /* every enum scope_flag that one of its scopes had */
    double share;     /* of the frames' GPU time, from 0 to 1 */
    double short_excess_ns; /* its time in scopes below SHORT_SCOPE_NS, less its time in others */
    struct quantiles time;
    struct column_stats *by_column; /* one for each column */
    struct value_range *ranges; /* of a path, for each measured column, if asked for; else NULL */
};

struct summary_path {
    const char *name;        /* the last level of the path, with its `#2`; "frame" for the root */
    const char *hashed_name; /* see shown_hashed_name() */
    const char *pipeline;    /* NULL if it used no pipeline, or several */
    uint32_t code_hash;      /* of that pipeline's shaders; 0 if not known */
    uint32_t stream_id;      /* the id that its scopes have as their path; 0 in a baseline */
    enum scope_kind kind;    /* of its first scope */
    /* A parent comes before its children, and siblings are linked in the order first seen. */
    uint32_t parent, first_child, next_sibling, depth;
    /* The frames in which it ran but nothing inside it was sampled. */
    uint64_t contents_unsampled_frames;
    /* The frames in which it ran but its commands had no scopes of their own. */
    uint64_t commands_unsampled_frames;
    /* The frames in which it had children, but also held work whose contents were not sampled. */
    uint64_t partly_sampled_frames;
    uint64_t steady_frames; /* the frames after the warm-up in which it ran; see struct run_shape */
    /* The frames whose work some counter pass never saw. See accumulator.h. */
    uint64_t unmatched_frames;
    bool pruned;      /* a baseline left out some of its children */
    bool selected;    /* it matches a --path pattern, or lies inside a path that does */
    bool is_named;    /* a merged path whose name the program gave */
    bool is_crossing; /* see MERGED_CROSSING; its work also counts in its siblings */
    bool
        is_sampled_in_parts; /* draw_share samples the commands of its scopes in different frames */
    bool has_unseen_commands; /* draw_share never sampled the commands of one of its scopes */
    bool *matches; /* for each of the summary's patterns, or NULL; see summary_path_matches() */
    struct formula_facts facts;
    struct stats stats;
    struct quantiles *self_time; /* of a merged path with children, or NULL; see self.h */
    /* For each measured column, in which `mean` is the sum over the warm-up's frames; or NULL. */
    struct column_stats *warmup_sums;
};

/* The total of the selected scopes of one pipeline, name or kind. Nested scopes count only once. */
struct summary_group {
    const char *name;
    uint32_t code_hash; /* of a pipeline's shaders; 0 if not known */
    struct stats stats;
};

struct summary_groups {
    ARRAY(struct summary_group) list; /* the most costly first */
};

/* A pattern of --path or of a gate. */
struct summary_pattern {
    const char *text;
    bool matches_shown_path; /* it matches the text of some path of the summary */
    bool matches_exact_path; /* the summary has merged paths, and it matches some exact one */
};

struct summary_column {
    const struct counter *counter; /* in the summary's catalog */
    bool requested; /* by the capture's settings or --define; otherwise only an input of formulas */
    bool collected; /* if false, all of its values are absent */
};

struct summary_setting {
    const char *name, *value;
};

/* A finding, or a note on what was not measured. */
struct summary_note {
    const char *topic;   /* a fixed word for scripts: "overdraw", "program_query" */
    uint32_t path;       /* the best example, or SUMMARY_NONE */
    const char *text;    /* complete sentences with the evidence; may quote names */
    uint64_t frame;      /* for the topics "slow_frame" and "late_frame": the frame's number */
    uint64_t path_frame; /* for "late_frame" with a path: the frame in which that ran */
    const struct shader *shader; /* for the topic "costly_shader": in the summary's table */
    /* Of a finding: the time at stake in all steady frames. If that is not known, NaN ranks the
     * finding last and infinity first. */
    double stake;
    bool is_repeat; /* another finding tells the same, so it is only for scripts */
};

/* One of the slowest frames, and the path that explains most of its time above the median. */
struct slow_frame {
    uint64_t number;
    double time;
    uint32_t path; /* SUMMARY_ROOT if no path stands out */
    double path_time;
    bool is_startup; /* it lies in the start-up or the warm-up */
};

enum transfer_direction {
    DIRECTION_UPLOAD,
    DIRECTION_DOWNLOAD,
    DIRECTION_LOCAL, /* within host memory or within device memory, as every fill is */
    DIRECTION_MIXED, /* transfers of several directions were timed together */
    DIRECTION_UNKNOWN,
    DIRECTION_COUNT,
};

struct transfer_totals {
    double bytes, time;
};

/* See sampling_cost.h. */
struct sampling_cost {
    double queries[QUERY_USE_COUNT], gpu_ns; /* the totals of the frames after the warm-up */
    double slowdown;                         /* the added time, over the time without sampling */
    double margin;                           /* two standard errors, if it is measured */
    bool is_measured;
    bool is_beyond_estimate; /* the queries' prices come to nearly all of the GPU time, or more */
    bool is_mostly_counters; /* statistics and other counters cost more than timestamps */
};

/* See call_totals.h. */
struct call_totals {
    struct call_amounts by_type[CALL_TYPE_COUNT];
    uint64_t elapsed_ns; /* from the first of them to the last */
};

#define SUMMARY_SLOW_FRAMES 3
/* More are kept than shown, since a late frame may have waited for any of them. */
#define SLOW_FRAMES_KEPT (2 * LATE_FRAMES_MAX)

struct summary {
    const char *source; /* the file's name */
    const char *program, *device, *driver, *frame_end;
    uint32_t window_count; /* that presented; also 0 if the capture does not know its windows */
    uint32_t window;       /* the one whose presents end the frames, from 1; or 0 */
    ARRAY(struct summary_setting) settings;
    enum detail detail;
    double draw_share;
    bool has_budget;
    bool counts_vary;    /* see driver_counts_vary() */
    bool has_calls;      /* it is of a capture that has the calls of common/model/calls.h */
    uint32_t pass_count; /* the number of counter passes, which rotate from frame to frame */
    bool from_baseline;
    bool has_parts; /* that baseline holds its start-up, its steady frames and its totals apart */
    const char *frames_option, *frame_end_option; /* those that it was made with, or NULL */
    enum path_names names;
    ARRAY(const char *) renames;            /* the rules of --rename */
    ARRAY(struct summary_pattern) patterns; /* those of --path, then those of gates */
    struct run_shape shape;

    uint64_t first_frame, last_frame;
    uint64_t skipped_frames;    /* left out as warm-up */
    uint64_t left_out_frames;   /* complete ones after those, left out as start-up */
    uint64_t incomplete_frames; /* left out because some of their work is missing */
    /* Left out by a budget. It is 0 if frames end by another rule than in the run. */
    uint64_t unsampled_frames;
    uint64_t bursts;           /* stretches of consecutive frames that the statistics cover */
    bool unended_frame;        /* work after the end of the last frame was left out */
    bool dropped;              /* samples were lost */
    uint64_t unlisted_scopes;  /* past the limit on paths; they still count in their parents */
    uint64_t ungrouped_scopes; /* past the limit on pipelines */
    uint64_t uncounted_calls;  /* past the limit on the rows of `calls` */
    const char *leaked_label;  /* a label that the program leaves open frame after frame, or NULL */
    bool reached_label_limit;  /* so many labels were open that the layer left out deeper ones */
    const char *damage;        /* why the capture could not be read to a proper end, or NULL */
    bool has_cost;
    struct layer_cost cost; /* the layer's overhead over the whole run */
    struct sampling_cost sampling;
    struct memory_usage *memory; /* only if asked for, and if the capture follows memory */

    struct catalog *catalog;
    ARRAY(struct summary_column) columns; /* measured counters, then derived ones */
    uint32_t measured_count;
    uint32_t *column_of;            /* for each counter of the catalog */
    ARRAY(uint32_t) unsummable;     /* the measured columns whose values cannot be added */
    ARRAY(uint32_t) shader_columns; /* the measured and collected ones of the group `shader` */
    uint32_t time_column;           /* the column of gpu_time_ns, which every summary has */

    ARRAY(struct summary_path) paths;
    struct summary_groups pipelines;
    struct shader_table *shaders;         /* of whole frames, whatever --path selects */
    struct summary_groups kinds, named;   /* only if asked for */
    struct summary_groups pattern_totals; /* for each pattern of --path that selects a level */
    /*
     * Only if asked for: statistics for each call, in which `frames` counts calls. They cover the
     * whole run: also the frames that were left out as start-up, and work after the last frame.
     * If only some calls were sampled, `calls` says how many each stands for, or is absent.
     */
    struct summary_groups calls;
    double run_time;           /* the GPU time of what `calls` covers */
    uint32_t calls_only_flags; /* the scope flags in the frames that only `calls` covers */
    /* Of the selected scopes. They cover the frames of `calls` if that is by pipeline, and else
     * those of the statistics. A baseline has none. */
    struct transfer_totals transfers[DIRECTION_COUNT];
    /* With a row for each grid: the dispatches in batches whose grid is mixed or unknown. */
    uint64_t mixed_grid_calls, gridless_calls;
    struct quantiles frame_time; /* also of the frames that a budget left out after the warm-up */
    /* The mean frame time and the gpu_busy_percent of the frames after the warm-up. */
    double steady_frame_time, steady_busy_percent;
    /* The slowest of the start-up and the slowest of the other frames, together and in order. */
    struct slow_frame slow_frames[2 * SLOW_FRAMES_KEPT];
    uint32_t slow_frame_count;
    struct run_pace pace;
    struct call_totals vulkan_calls; /* of the same frames as `transfers` */

    ARRAY(struct summary_note) findings;     /* by falling stake */
    ARRAY(struct summary_note) not_measured; /* what was not measured, and why */

    struct arena arena; /* holds the strings and the statistics of each column */
};

/* Returns an empty summary, without even a root path, or NULL when memory runs out. */
struct summary *summary_create(const char *source);
/* Accepts NULL. */
void summary_destroy(struct summary *summary);

/*
 * These functions fill a summary. Add the measured columns first, then the derived ones, then the
 * paths and groups, and end with summary_finish(). They return false, NULL or SUMMARY_NONE when
 * memory runs out.
 */

/* Returns a copy of `text` that lives as long as the summary. */
const char *summary_keep(struct summary *summary, const char *text);
bool summary_add_column(struct summary *summary, uint32_t counter, bool requested, bool collected);
/*
 * Adds the derived counters that the user defined and, if `with_unrequested`, every other one whose
 * inputs were collected.
 */
bool summary_add_derived(struct summary *summary, bool with_unrequested);
/* Sets every value to absent. */
bool summary_init_stats(struct summary *summary, struct stats *stats);
/* The first path is the root, whose parent is SUMMARY_NONE. `name` is copied. */
uint32_t summary_add_path(struct summary *summary, uint32_t parent, enum scope_kind kind,
                          const char *name);
/* Sets a path's `sampled_frames` from the counts of frames that it and its parent have. */
void summary_set_sampled_frames(struct summary *summary, uint32_t index);
/* Links the tree, evaluates the derived counters and sorts the groups. */
void summary_finish(struct summary *summary);

/* Evaluates a derived counter from its inputs' means and scope flags. `facts` may be NULL. */
double summary_evaluate(const struct summary *summary, const struct counter *counter,
                        const struct column_stats *by_column, const struct formula_facts *facts,
                        uint32_t flags);
/* Sets the means of the derived columns. `facts` may be NULL. */
void summary_evaluate_derived(const struct summary *summary, struct stats *stats,
                              const struct formula_facts *facts);
/* The frames of a path's parent in which the path would have been seen. */
uint64_t summary_sampled_parent_frames(const struct summary *summary,
                                       const struct summary_path *path);
/* The share of a total GPU time in that of all frames, whose statistics are `root`. */
double summary_share(const struct summary *summary, const struct stats *root, double time);
/* Finds a column by a counter's name in any letter case, or returns SUMMARY_NONE and an error. */
uint32_t summary_find_column(const struct summary *summary, const char *name,
                             struct counter_error *error);
/* The next path in depth-first order, or SUMMARY_NONE after the last. */
uint32_t summary_next_path(const struct summary *summary, uint32_t path);
/* Whether a pattern, which must be one of the summary's own, matches the path. See selection.h. */
bool summary_path_matches(const struct summary *summary, const struct summary_path *path,
                          const char *pattern);
/* The totals by pipeline, name or kind. NULL for KEY_PATH. */
const struct summary_groups *summary_groups_by(const struct summary *summary, enum summary_key key);
/* The whole path, "" for the root. Free it with memory_free(). NULL when memory runs out. */
char *summary_path_text(const struct summary *summary, uint32_t path);
/* Appends the same text to `out`, without escaping it. */
void summary_append_path(struct text *out, const struct summary *summary, uint32_t path);
/* The column of a counter of the catalog, or SUMMARY_NONE. */
uint32_t summary_column_of(const struct summary *summary, uint32_t counter);
/* The mean of a counter of the catalog. It is absent if the counter has no column. */
double summary_mean(const struct summary *summary, const struct stats *stats, uint32_t counter);
/*
 * The frames' mean `gpu_busy_percent`. Absent in a run that counts shaders, where a timed frame
 * also waits for counting ones, which have no time.
 */
double summary_busy_percent(const struct summary *summary);
/* The column that says what work is costly: the GPU time, or without one `alu_instructions`. */
uint32_t summary_cost_column(const struct summary *summary);
/* What ranks a row among the others of its table. `per_call` is for the rows of `calls`. */
double summary_cost(const struct summary *summary, const struct stats *stats, bool per_call);
/* The value of a setting that the capture was made with, or "". */
const char *summary_setting(const struct summary *summary, const char *name);

/* Adds one scope's values of the measured columns to those of others. */
static inline void summary_add_values(const struct summary *summary, double *restrict sums,
                                      const double *restrict values)
{
    for (uint32_t i = 0, count = summary->measured_count; i < count; i++)
        sums[i] += values[i];
    for (size_t i = 0; i < summary->unsummable.count; i++)
        sums[summary->unsummable.items[i]] = SUMMARY_ABSENT;
}

/* Whether some counter pass of the run had rewritten shaders. */
static inline bool summary_counts_shaders(const struct summary *summary)
{
    return summary->shader_columns.count > 0;
}

/*
 * Takes the sums of some scopes' values and balances. If those scopes share shader counts with
 * others, makes the counts absent and returns the flag that says so. Otherwise returns 0.
 */
static inline uint32_t summary_settle_shaders(const struct summary *summary, double *sums,
                                              uint64_t balance)
{
    for (size_t i = 0; balance && i < summary->shader_columns.count; i++)
        sums[summary->shader_columns.items[i]] = SUMMARY_ABSENT;
    return balance ? SCOPE_SHARED_SHADER : 0;
}

/* The number of frames that the statistics cover. */
static inline uint64_t summary_frames(const struct summary *summary)
{
    return summary->paths.items[SUMMARY_ROOT].stats.frames;
}

/* Whether the GPU time of some frames leaves out work on a queue without timestamps. */
static inline bool summary_is_partial(const struct summary *summary)
{
    return (summary->paths.items[SUMMARY_ROOT].stats.flags | summary->calls_only_flags) &
           SCOPE_PARTIAL;
}

/* The number of calls in a row of the summary's `calls`. */
static inline double stats_call_count(const struct stats *stats)
{
    return (double)stats->frames * stats->calls;
}

/* The total over all calls of a column in such a row. A formula is applied to the totals. */
double summary_call_total(const struct summary *summary, const struct stats *stats,
                          uint32_t column);

/* The fraction of the sampled frames in which it ran. */
static inline double stats_rate(const struct stats *stats)
{
    return stats->sampled_frames > 0 ? (double)stats->frames / stats->sampled_frames : 0;
}

/* Whether most of its time comes from scopes that are too short for their times to be trusted. */
static inline bool stats_is_too_short(const struct stats *stats)
{
    return stats->short_excess_ns > 0;
}
