/*
 * `vktally diff --format html`: the text form's sections as one page to attach to a pull request.
 * It has no script and loads nothing, so it also works in a viewer that allows neither.
 */
#pragma once

#include <stdio.h>

#include "cli/analysis/comparison/diff.h"

/* Returns false when memory runs out. The caller checks `out` for write errors. */
bool diff_write_html(FILE *out, const struct diff *diff);
