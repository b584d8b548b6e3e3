/* Coverage as a tracefile of lcov, which genhtml and most coverage services read. */
#pragma once

#include "cli/analysis/source/coverage.h"

/* The coverage must be merged. Returns false if memory runs out or a write fails. */
bool coverage_write_lcov(FILE *out, const struct coverage *coverage);
