/* What goes into a summary, and the command-line options for it that `report` and `diff` share. */
#pragma once

#include "cli/analysis/scopes/input.h"
#include "cli/analysis/summary/summary.h"
#include "cli/support/command.h"

/* For a command's table of options. */
/* clang-format off */
#define NAMES_COMMAND_OPTION                                                                       \
    {"names", 0, "STYLE",                                                                          \
     "merged: a row for each piece of work. exact: a row for each position, as in exports"}
#define SKIP_COMMAND_OPTION {"skip", 0, "N", "Leave out a capture's first N frames, as warm-up"}
#define SUMMARY_COMMAND_OPTIONS                                                                    \
    FRAMES_COMMAND_OPTION,                                                                         \
    SKIP_COMMAND_OPTION,                                                                           \
    FRAME_END_COMMAND_OPTION,                                                                      \
    {"path", 0, "PATTERN",                                                                         \
     "Show only paths whose end matches, and their contents; * matches any text. Repeatable"},    \
    DEFINE_COMMAND_OPTION,                                                                         \
    NAMES_COMMAND_OPTION,                                                                          \
    RENAME_COMMAND_OPTION
/* clang-format on */

/* Which statistics to read from a baseline. */
enum baseline_part {
    BASELINE_MAIN, /* version 1 can leave out its first frame, by a `leave_out` of 1 */
    BASELINE_STARTUP,
    BASELINE_RUN,
    BASELINE_PART_COUNT,
};

/* All zeros selects every complete frame and every exact path. */
struct summary_options {
    struct scope_options scopes;
    uint64_t skip; /* the number of frames that the user leaves out */

    /* Several summaries of one source may differ in the fields from here on. */

    enum path_names names;
    ARRAY(const char *) patterns;      /* of --path */
    ARRAY(const char *) gate_patterns; /* these select nothing; see summary_path_matches() */
    /* Of the complete frames: how many to leave out, and how many to take then (0 for all). */
    uint64_t leave_out, frame_limit;
    uint64_t compiling_lead; /* the last ones of `leave_out` that count for compile_ns's peak */
    bool stops_at_limit;     /* read no further, and so do not learn of damage after those frames */
    enum baseline_part baseline_part;
    bool with_unended; /* work after the end of the last frame counts as one more frame */
    bool with_kinds, with_named, with_ranges; /* see the fields of the summary with these names */
    bool splits_by_grid;       /* the totals and the calls by pipeline have a row for each grid */
    bool shaders_after_warmup; /* the table of shaders serves only the findings */
    bool with_calls;
    bool with_pace;            /* for the verdict, the late frames and `vulkan_calls` */
    bool with_memory;          /* it covers the frames of `leave_out` too */
    enum summary_key calls_by; /* any but KEY_PIPELINE needs `leave_out` to be 0 */
    /* Saves the work of quantiles, groups, slow frames and unrequested derived counters. */
    bool means_only;
    /*
     * If set, it gets each frame or part that was added, and before them those of `leave_out`. It
     * returns false if memory runs out.
     */
    bool (*on_frame)(void *context, const struct summary *summary,
                     const struct scope_stream *stream, const struct scope_frame *frame,
                     bool is_left_out);
    void (*on_start)(void *context); /* if set, it is told each time that the frames start anew */
    void *context;
};

/*
 * Reads those of SUMMARY_COMMAND_OPTIONS that the command has, or prints an error and returns
 * false. Finish them either way. Set `names` to the command's default first.
 */
bool summary_options_read(struct summary_options *options, const struct arguments *arguments);
void summary_options_finish(struct summary_options *options);

static inline bool summary_options_one_frame(const struct summary_options *options)
{
    return options->scopes.has_frame_range &&
           options->scopes.first_frame == options->scopes.last_frame;
}
