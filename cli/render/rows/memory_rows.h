/* `export --table memory`: a row for each allocation, buffer and image. */
#pragma once

#include "cli/analysis/memory/allocations.h"
#include "cli/support/text.h"

/*
 * Writes CSV, or JSON Lines. With `periods`, only the objects that live in them get a row. A
 * failure sets `out->error`.
 */
void memory_rows_write(const struct capture_file *file, const struct allocations *allocations,
                       const struct memory_periods *periods, bool is_json, struct text *out);
