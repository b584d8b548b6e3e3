/*
 * Writes the members that both versions of a summary's JSON have. docs/baseline-format.md describes
 * them, and analysis/summary/baseline.h reads them back.
 *
 * People commit baselines and review their changes. Each path therefore has one line, and members
 * that hold their default value are left out.
 */
#pragma once

#include "cli/analysis/summary/choice.h"
#include "cli/support/json_writer.h"

struct summary_writer {
    struct json_writer *json;
    const struct summary *summary;
    const bool *paths; /* which paths to write; the parent of each is included */
    bool *columns;     /* which columns to list */
    bool with_calls;   /* and whether each is an estimate */

    bool is_compact;        /* version 2: leave out whatever a reader can work out */
    bool without_quantiles; /* and with ranges only for the counters that gates take by peak */
};

/* Fills `columns`. With --counters, it has those, the GPU time, and the inputs of their formulas.
 */
void summary_json_choose_columns(const struct summary_writer *writer,
                                 const struct column_choice *choice);

/* These add members to the open object. */

/* The format, and how the run was taken and read. */
void summary_json_put_head(struct json_writer *json, const struct summary *summary,
                           unsigned version);
void summary_json_put_counters(const struct summary_writer *writer);
void summary_json_put_paths(const struct summary_writer *writer);
void summary_json_put_groups(const struct summary_writer *writer, const char *key,
                             const struct summary_groups *groups);
/* The member "path", with the full text of a path. */
void summary_json_put_path(struct json_writer *json, const struct summary *summary, uint32_t path);
/* For values that no gate compares exactly. An absent one is left out. */
void summary_json_put_rounded(struct json_writer *json, const char *key, double value);
