/* The findings about late frames, each with its causes. docs/frame-pace.md has the rules. */
#pragma once

#include "cli/analysis/summary/summary.h"

/*
 * Adds them after the findings about slow frames, and marks those that they repeat. Returns the
 * time by which the GPU's idle time in them exceeds the usual.
 */
double late_findings_add(struct summary *summary, struct text *text);
