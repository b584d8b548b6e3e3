/* `vktally diff --format json`. docs/baseline-format.md describes the format. */
#pragma once

#include <stdio.h>

#include "cli/analysis/comparison/diff.h"

/* Returns false if memory ran out or writing failed. */
bool diff_write_json(FILE *file, const struct diff *diff);
