/* The program's calls that do work on the CPU, added up for each command over all threads. */
#pragma once

#include "cli/analysis/scopes/stream.h"
#include "cli/analysis/summary/interval_set.h"
#include "cli/analysis/summary/summary.h"

/*
 * Fills the summary's `vulkan_calls` with those that returned in `span`.
 * Returns false when memory runs out.
 */
bool call_totals_read(struct summary *summary, const struct scope_stream *stream,
                      struct interval span);
/* Whether a report for people lists the command. Waits are in the verdict instead. */
bool call_totals_is_notable(const struct summary *summary, enum call_type type);
