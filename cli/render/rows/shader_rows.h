/* The formats of `vktally export --table shaders`, which have one row for each shader. */
#pragma once

#include "cli/analysis/shaders/table.h"

void shader_rows_write_csv(const struct shader_table *table, struct text *out);
void shader_rows_write_jsonl(const struct shader_table *table, struct text *out);
